"""Result files with made-up figures, chosen so that the right ratios are known."""

import json
import math


def timing(median_s):
    return {"median_s": median_s, "ci95_s": [0.9 * median_s, 1.2 * median_s], "min_s": 0, "samples_s": []}


def case(shape=(64, 64, 64), ranks=1, time_s=0.01, status="passed", asked=None, baseline_s=None, **settings):
    """`settings` are config keys; `asked` holds those that were requested otherwise."""
    config = {
        "name": "study",
        "shape": list(shape),
        "pdims": [ranks, 1],
        "backend": "mpi",
        "device": "cpu",
        "engine": "native",
        "transform": "r2c",
        "precision": "float32",
        "workload": "fft",
        "wire": "exact",
        **settings,
    }
    directions = ["forward", "inverse"] if config["workload"] == "fft" else ["apply"]
    times = {direction: time_s * (1 + index / 4) for index, direction in enumerate(directions)}
    error = 4e-8 * math.sqrt(math.log2(math.prod(shape)))
    baseline = {
        "name": "fftw-mpi",
        "status": "passed",
        "timing": dict.fromkeys(times, timing(baseline_s or 1)),
    }
    return {
        "requested": {**config, "engine": "auto", **(asked or {})},
        "config": config,
        "ranks": ranks,
        "nodes": 1,
        "shared_core": False,
        "status": status,
        "reason": "" if status == "passed" else f"why it is {status}",
        "validation": {
            "tolerance": 12 * error,
            "forward": {"rel_l2": error},
            "roundtrip": {"rel_l2": 1.4 * error},
        },
        "timing": {direction: timing(time) for direction, time in times.items()},
        "phases": [
            {"name": name, "direction": direction, "median_s": share * time}
            for direction, time in times.items()
            for name, share in (("transform zy", 0.5), ("exchange", 0.3), ("transform x", 0.2))
        ],
        "limit": {"copy": timing(time_s / 8)},
        "baselines": [baseline] if baseline_s else [],
    }


def write(path, cases, **fields):
    environment = {"fftbench": "1.0.0", "mpi": "an MPI", "hosts": ["node1"]}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({"schema_version": 1, "environment": environment, "cases": cases, **fields}))
    return path


def survey(path, ranks, slow=((1, 2),), **fields):
    """Two ranks on a node. Without a verdict among the fields, it is as release 1.0 wrote it."""
    links = [
        {
            "from": a,
            "to": b,
            "kind": "any",
            "bandwidth_bytes_per_s": 1e8 if (a, b) in slow else 1e10,
            "latency_s": 1e-6,
        }
        for a in range(ranks)
        for b in range(ranks)
        if a != b
    ]
    outliers = [{"from": a, "to": b, "reason": "narrow"} for a, b in slow]
    found = {"outliers": outliers, "slow_ranks": [], "slow_nodes": [], "environment": environment(ranks // 2)}
    return write(path, [], links=links, node_of_rank=[rank // 2 for rank in range(ranks)], **found, **fields)


def environment(nodes):
    hosts = [f"n{node + 1:02}" for node in range(nodes)]
    slurm = {"cluster": "alder", "job_id": str(100 + nodes)}
    return {
        "cpu": "a CPU",
        "mpi": "an MPI",
        "hosts": hosts,
        "slurm": slurm,
        "date": f"2026-03-04T05:{nodes % 60:02}:00Z",
    }


def judgement(*kinds):
    verdicts = ["inconclusive" if kind in ("busy", "unfinished") else "failed" for kind in kinds]
    findings = [
        {"verdict": verdict, "kind": kind, "reason": f"It is {kind}.", "next": f"Mend {kind}."}
        for kind, verdict in zip(kinds, verdicts)
    ]
    busy = "busy" in kinds
    return {
        "verdict": min(verdicts, default="passed"),
        "busy": busy,
        "disturbance": 0.9 * busy,
        "findings": findings,
    }


def acceptance(folder, *kinds, nodes=2):
    """The folder of `fftbench accept`, whose links step has these kinds of finding."""
    ranks, common = 2 * nodes, {"environment": environment(nodes)}
    checks = [{**case(ranks=ranks, backend=way), "group": "transforms"} for way in ("mpi", "peer")]
    write(folder / "verify.json", checks, **common)
    write(folder / "timing.json", [case(ranks=ranks, time_s=1 / nodes)], **common)
    survey(folder / "links.json", ranks, [(1, 2)] * ("slow-link" in kinds), **judgement(*kinds))
    (folder / "best-64x64x64.json").write_text('{"shape": [64, 64, 64]}')
    write(folder / "earlier/timing.json", [case(status="failed")])
    steps = [
        {"name": name, "summary": f"about {name}", "file": f"{name}.json", "seconds": 2, **judgement(*found)}
        for name, found in (("verify", ()), ("links", kinds), ("timing", ()))
    ]
    best = {"shape": [64] * 3, "precision": "float32", "settings": {"chunks": 4}, "time_s": 2, "default_s": 3}
    job = {"ranks": ranks, "nodes": nodes, "device": "cpu", "inject": None, "warnings": [], "best": [best]}
    write(folder / "accept.json", [], command="accept", steps=steps, **job, **judgement(*kinds), **common)
    return folder
