# The Python that the wheel is built for and tried in.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - nanobind
      - playwright
      - pytest
      - pytest-xdist
      - scikit-build-core
      - torch==2.11.0
      - transformers==5.17.*
