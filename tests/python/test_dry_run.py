import pytest

MIB = 2**20


def test_a_plain_loop_has_its_kernels_its_memory_and_its_places(script):
    script.record("""
        net = nn.Sequential(nn.Linear(4096, 4096, bias=False), nn.GELU()).cuda()
        x = torch.randn(8192, 4096, device="cuda")
        train(net, lambda: net(x).sum(), optimizer=torch.optim.SGD(net.parameters(), lr=0.1))
    """)
    forecast = script.predict()
    assert script.launches()["aten::mm"] == 2  # x needs no gradient
    # Two GEMMs in fp32, on an H100's 67 TFLOP/s at the very most.
    least_us = 2 * 2 * 8192 * 4096**2 / 67e6
    assert least_us < forecast["kernel_us"] < 1.5 * least_us
    # The weights, x, the GEMM's result, GELU's gradient, and cuBLAS's workspaces.
    assert 64 + 3 * 128 <= forecast["peak_bytes"] / MIB <= 2 * 64 + 3 * 128 + 66
    assert forecast["fits"]

    places = [each["name"] for each in script.events("python_function")]
    assert places.count("nn.Module: Sequential.1") == 4  # forward and backward, in two steps
    assert any(name.startswith("train.py(") and name.endswith("<lambda>") for name in places)


def test_the_device_is_the_card_that_was_asked_for(script):
    printed = script.record(
        """
        card = torch.cuda.get_device_properties(0)
        print(card.name, card.major, card.minor, card.multi_processor_count)
        net = nn.Linear(8, 8).cuda()
        train(net, lambda: net(torch.ones(8, device="cuda")).sum())
        """,
        "--gpu=l40s",
    )
    assert printed == "NVIDIA L40S 8 9 142\n"
    assert script.predict()["gpu"] == "L40S"


def test_known_values_are_read_and_others_are_guessed_and_reported(script):
    printed = script.record("""
        mask = torch.tensor([1, 0, 1, 1], device="cuda")
        print((mask * 2).cumsum(0).tolist(), mask.nonzero().shape, bool(mask.all()))
        print(torch.arange(4, device="cuda")[mask.bool()].tolist(), (2 ** mask).sum().item())

        net = nn.Linear(2048, 4).cuda()
        def loss():
            scores = net(torch.randn(4096, 2048, device="cuda"))
            print(torch.bincount(scores.topk(2).indices.flatten()).tolist())
            assert torch.isfinite(scores.sum()) and not scores.isnan().any()
            return scores.sum()
        train(net, loss)
    """)
    assert printed.splitlines()[:3] == [
        "[2, 2, 4, 6] torch.Size([3, 1]) False",
        "[0, 2, 3] 7",
        "[2048, 2048, 2048, 2048]",
    ]
    assert script.guesses()
    assert all("train.py(" in note and "): loss" in note for note in script.guesses())


def test_autocast_with_a_grad_scaler_takes_its_steps(script):
    script.record("""
        depthwise = nn.Conv2d(64, 64, 3, groups=64)
        net = nn.Sequential(nn.Conv2d(3, 64, 3), nn.BatchNorm2d(64), depthwise).cuda()
        pictures = torch.randn(64, 3, 32, 32)
        data = torch.utils.data.DataLoader(pictures, 4, num_workers=1, pin_memory=True)
        optimizer, scaler = torch.optim.SGD(net.parameters(), lr=0.1), torch.amp.GradScaler()
        for images in data:
            with torch.autocast("cuda", torch.float16):
                loss = net(images.cuda(non_blocking=True)).mean()
            scaler.scale(loss).backward()
            scaler.step(optimizer)
            scaler.update()
            optimizer.zero_grad()
    """)
    launches = script.launches()
    assert launches["aten::cudnn_batch_norm"] == launches["aten::_amp_update_scale_"] == 1
    assert "The DataLoader's workers are taken to keep up." in script.predict()["notes"]


@pytest.mark.parametrize(
    "layer", ["LSTM(64, 96, 2, bidirectional=True, proj_size=32)", "GRU(64, 96, 3, dropout=0.1)"]
)
def test_a_recurrent_layer_runs_in_cudnn(script, layer):
    done = script.try_to_record(f"""
        net = nn.{layer}.cuda()
        train(net, lambda: net(torch.randn(50, 8, 64, device="cuda"))[0].sum())
    """)
    assert done.returncode == 0 and "contiguous chunk" not in done.stderr
    assert script.launches()["aten::_cudnn_rnn_backward"] == 2  # for the data, and for the weights


def test_a_step_holds_every_optimizer(script):
    script.record("""
        nets = [nn.Linear(512, 512, bias=False).cuda() for _ in range(2)]
        optimizers = [torch.optim.Adam(net.parameters(), fused=True) for net in nets]
        while True:
            for net, optimizer in zip(nets, optimizers):
                net(torch.randn(64, 512, device="cuda")).sum().backward()
                optimizer.step()
    """)
    assert script.launches()["aten::_fused_adam_"] == 2


def test_torch_compile_has_inductors_own_fusions(script):
    script.record("""
        net = nn.Sequential(nn.Linear(1024, 1024), nn.GELU(), nn.Dropout(), nn.Tanh()).cuda()
        x = torch.randn(65536, 1024, device="cuda")
        train(net, torch.compile(lambda: net(x).sum()))
    """)
    kernels = {each["name"] for each in script.events("kernel")}
    assert any("triton" in name and "gelu" in name and "tanh" in name for name in kernels)
    assert "aten::gelu" not in script.launches()


def test_inductor_pads_an_odd_vocabulary_but_for_the_weights_gradient(script):
    script.record("""
        net = nn.Linear(768, 50257, bias=False).cuda().bfloat16()
        x = torch.randn(8192, 768, device="cuda", dtype=torch.bfloat16)
        train(net, torch.compile(lambda: net(x).float().square().sum()))
    """)
    gemms = [each for each in script.events("cpu_op") if each["name"] == "aten::mm"]
    sizes = {(a[0], b[1]) for a, b, *_ in (each["args"]["Input Dims"] for each in gemms)}
    assert sizes == {(8192, 50264), (50257, 768)}


DISTRIBUTED = """
    import torch.distributed as dist
    dist.init_process_group("nccl")
    total = torch.tensor([3], device="cuda")
    dist.all_reduce(total)
    names = [None] * dist.get_world_size()
    dist.all_gather_object(names, "a")
    print(total.item(), "".join(names))
    net = nn.Sequential(*(nn.Linear(1024, 1024, bias=False) for _ in range(4))).cuda()
"""


def collectives(script):
    kernels = (each for each in script.events("kernel") if each["name"].startswith("nccl"))
    return [
        (each["name"], each["args"]["In msg nelems"], each["args"]["Group size"])
        for each in kernels
    ]


def test_ddp_is_one_rank_and_keeps_its_collectives(script):
    code = """
    net = nn.parallel.DistributedDataParallel(net)
    train(net, lambda: net(torch.randn(8, 1024, device="cuda")).sum())
    """
    assert script.record(DISTRIBUTED + code, "--gpus=4") == "12 aaaa\n"
    assert {(name, ranks) for name, _, ranks in collectives(script)} == {
        ("ncclDevKernel_AllReduce", 4)
    }
    assert sum(elements for _, elements, _ in collectives(script)) == 2 * 4 * 1024**2  # two steps


def test_a_collective_keeps_its_group_and_whoever_waits_for_it(script):
    code = """
    group = dist.new_group([0, 8, 16, 24])

    def loss():
        dist.all_reduce(torch.ones(2**28, device="cuda"), group=group, async_op=True).wait()
        return net(torch.randn(8, 1024, device="cuda")).sum()

    train(net, loss)
    """
    script.record(DISTRIBUTED + code, "--gpus=32")
    (collective,) = script.predict()["collectives"]
    assert collective["gpus"] == 4
    assert collective["bus_bytes_per_second"] < 50e9  # one network card's
    assert collective["exposed_us"] == pytest.approx(collective["time_us"], rel=0.01)


def test_fsdp_holds_one_shard(script):
    code = """
    from torch.distributed.fsdp import fully_shard
    for unit in [*net, net]:
        fully_shard(unit)
    train(net, lambda: net(torch.randn(8, 1024, device="cuda")).sum())
    """
    script.record(DISTRIBUTED + code, "--gpus=16")
    assert set(collectives(script)) == {
        ("ncclDevKernel_AllGather", 1024**2 // 16, 16),
        ("ncclDevKernel_ReduceScatter", 1024**2, 16),
    }


def test_a_job_too_large_for_the_card_says_by_how_much(script):
    script.record(
        """
        net = nn.Linear(65536, 32768, bias=False)  # 8 GiB, which the host never touches
        net.cuda()
        train(net, lambda: net(torch.ones(65536, device="cuda")).sum())
        """,
        "--gpu=t4",
    )
    forecast = script.predict()
    assert not forecast["fits"] and forecast["peak_bytes"] > 4 * 8192 * MIB
    assert "GiB more than" in " ".join(script.stepcast("predict", script.recording).stdout.split())
    assert script.predict("--gpu=h100")["fits"]


def test_the_scripts_own_work_counts_if_every_step_has_it(script):
    script.record("""
        import time
        net = nn.Linear(8, 8).cuda()
        def loss():
            time.sleep(0.05)
            return net(torch.ones(8, device="cuda")).sum()
        def hiccup(step):
            torch.zeros(8, device="cuda")
            time.sleep(0.005 if step == 2 else 0)
            torch.ones(8, device="cuda")
        train(net, loss, after_step=hiccup)
    """)
    assert script.predict()["step_us"] > 50_000


def test_diff_takes_a_small_change_in_the_scripts_own_work_for_noise(script):
    def record(name, seconds):
        script.recording = script.folder / name
        script.record(f"""
            import time
            net = nn.Linear(8, 8).cuda()
            optimizer = torch.optim.SGD(net.parameters())
            for _ in range(8):
                net(torch.ones(8, device="cuda")).sum().backward()
                time.sleep({seconds})
                optimizer.step()
        """)
        return script.recording

    before = record("before.json", 0.1)
    for seconds, status in [(0.12, 0), (0.5, 1)]:
        after = record(f"{seconds}.json", seconds)
        assert script.stepcast("diff", before, after, "--fail-above=2%").returncode == status


@pytest.mark.parametrize(
    ("code", "line"),
    [
        ("1 / 0", "it failed with ZeroDivisionError: division by zero"),
        ("pass", "took no step of an optimizer"),
        (
            "net = nn.Linear(8, 8); train(net, lambda: net(torch.ones(8)).sum())",
            "trains on the CPU",
        ),
        (
            "net = nn.Linear(8, 8).cuda(); train(net, lambda: net.bias.sum(), steps=2)",
            "it ended after 2 of the 3 steps",
        ),
        ("torch.cuda.CUDAGraph().capture_begin()", "--what-if graph"),
    ],
)
def test_a_script_that_cannot_be_recorded_gets_one_clear_line(script, code, line):
    done = script.try_to_record(code)
    assert done.returncode == 2
    assert line in done.stderr.splitlines()[-1]
    assert ("Traceback" in done.stderr) == (
        code in ("1 / 0", "torch.cuda.CUDAGraph().capture_begin()")
    )
    assert not script.recording.exists()


@pytest.mark.parametrize(
    ("version", "line"), [(None, "has no PyTorch; install"), ("cuda = None", "build for CUDA")]
)
def test_a_missing_or_cpu_only_pytorch_says_what_to_install(script, version, line):
    if version:
        (script.folder / "torch").mkdir()
        (script.folder / "torch/__init__.py").touch()
        (script.folder / "torch/version.py").write_text(version)
    hide = "import sys; sys.path = [p for p in sys.path if 'site-packages' not in p]; import torch"
    done = script.try_to_record("", launcher=("-c", hide))
    assert done.returncode == 2 and line in done.stderr.splitlines()[-1]


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_loaders_operators_are_recorded_only_if_it_uses_the_gpu(script, device):
    script.record(f"""
        data = torch.utils.data.TensorDataset(torch.randn(4096, 8, device="{device}"))
        batches = iter(torch.utils.data.DataLoader(data, 256))
        net = nn.Linear(8, 8).cuda()
        train(net, lambda: net(next(batches)[0].cuda()).sum())
    """)
    operators = {each["name"] for each in script.events("cpu_op")}
    assert ("aten::stack" in operators) == (device == "cuda")


def test_torchrun_ends_quietly(script):
    launcher = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"]
    code = """
        torch.distributed.init_process_group("nccl")
        net = nn.parallel.DistributedDataParallel(nn.Linear(8, 8).cuda())
        train(net, lambda: net(torch.ones(8, device="cuda")).sum())
    """
    done = script.try_to_record(code, "--gpus=2", launcher=launcher)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    assert script.predict()["communication_us"] > 0
