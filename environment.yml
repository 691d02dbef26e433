# Everything stepcast builds with, apart from the CUDA Toolkit and the GL driver,
# which come from the system. `./run` creates this environment in .env/build.
name: stepcast
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake=4
  - ninja=1
  - eigen=5
  - yaml-cpp=0.8
  - fmt=12
  - magic_enum=0.9
  - nlohmann_json=3
  - inja=3
  - reproc-cpp=14
  - simdjson=4
  - zlib=1
  - libiconv=1
  - libarchive=3=lgpl*
  - libxml2-16=2.15.4=hbdfff7e_* # libarchive needs it; this build leaves out ICU, which is 35 MB
  - libsqlite=3
  - cli11=2
  - catch2=3
  - imgui=1.92
  - implot=0.17
  - glfw=3
  - libpng=1.6
  - libgl-devel=1
  - libegl-devel=1
  - libopengl-devel=1
  - font-ttf-ubuntu
  - font-ttf-inconsolata
