"""Configs through the whole program, and their JSON Schema against it."""

import json
import re

import jsonschema
import pytest

QUICK = {"device": "cpu", "warmup": 0, "iterations": 1, "planning": "estimate"}


@pytest.fixture(scope="module")
def schema(repository):
    schema = json.loads((repository / "configs/schemas/config.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return schema


def is_valid(schema, config):
    return jsonschema.Draft202012Validator(schema).is_valid(config)


def plan(fftbench, config, expect=None):
    (fftbench.folder / "c.json").write_text(json.dumps(config))
    return fftbench("plan", "--config", "c.json", "--ranks", 1, "--format", "json", expect=expect)


def test_a_typed_config_gives_the_clean_ones_result(fftbench, tmp_path):
    clean = {**QUICK, "name": "a", "shape": [8, 8, 16], "pdims": [1, 2], "precision": "float64", "seed": 7}
    typed = """\ufeff// My first try\r
    {"name": "a", "shape": "8x8x16", "pdims": "1x2", /* a slab */ "precision": "Double", "seed": "7",\r
     "device": "CPU", "warmup": 0.0, "iterations": "1", "planning": "ESTIMATE", "axes": [0, 1, -1],}\r
    """
    (tmp_path / "typed.json").write_bytes(typed.encode())
    expected = fftbench.run(clean, ranks=2).case
    found = fftbench("--config", "typed.json", "--output", "r.json", ranks=2, expect=0).case
    for field in ["requested", "config", "validation"]:
        assert found[field] == expected[field]


NOT_IN_RESULTS = {"sweep", "input_bound", "kernel_gain"}
ALIASES = (None, True, False, "float", "double", "float16", 64)


def names_of(key, definition):
    aliases = (*ALIASES, "float32") if key == "wire" else ALIASES
    return [str(name) for name in definition.get("enum", []) if name not in aliases]


def test_a_results_config_is_a_config(fftbench, schema):
    sweep = {"workload": ["fft", "convolve", "halo"], "shape": [[16, 7, 16], [6, 5]]}
    cases = fftbench.run({**QUICK, "expect": {"max_median_s": 100}, "sweep": sweep}, "--strict").cases
    assert (
        set(cases[0]["config"]) == {key for key in schema["properties"] if key[0].isalpha()} - NOT_IN_RESULTS
    )
    for case in cases:
        assert is_valid(schema, case["requested"])
        assert is_valid(schema, case["config"])
        assert (
            json.loads(plan(fftbench, case["config"], expect=0).stdout)["cases"][0]["config"]
            == case["config"]
        )


def test_the_shipped_configs_follow_the_schema(repository, schema):
    paths = [*repository.glob("configs/*.json"), *repository.glob("configs/benchmarks/*.json")]
    assert paths
    for path in paths:
        jsonschema.validate(json.loads(path.read_text()), schema)


def definitions(schema):
    """A key that takes a value for each axis has a second one, of that value."""
    return [(name.removeprefix("one_of_"), definition) for name, definition in schema["$defs"].items()]


def test_the_manual_lists_every_key(repository, schema):
    manual = (repository / "docs/config.md").read_text()
    for key, definition in definitions(schema):
        assert key == "file" or re.search(rf"^\| [^|]*`{key}`[^|]* \|", manual, re.MULTILINE)
        assert all(f"`{name}`" in manual.replace('"', "") for name in names_of(key, definition))


def test_the_schema_and_the_program_know_the_same_names(fftbench, schema):
    for key, definition in definitions(schema):
        if "enum" not in definition:
            continue
        offered = re.findall(
            r'"([^"]+)"', plan(fftbench, {"shape": [8], key: 7}, expect=2).stderr.split("Give")[1]
        )
        assert offered == names_of(key, definition)


@pytest.mark.parametrize(
    ("key", "valid", "invalid"),
    [
        ("name", ["", "a b"], [[], True]),
        ("shape", [[1], [2**30, 2.0], "8x8"], [[], [0], [2**30 + 1], [1] * 4, 8, [1.5], "8x", {}]),
        ("pdims", ["auto", ["auto", 2**24], "2xauto"], [[0, 1], [1], [1, 2**24 + 1], 4]),
        ("engine", ["native", ["vendor"] * 3], [[], ["auto", "native"], "fftw"]),
        ("in_place", [True], ["maybe", 2]),
        ("axes", ["all", [-3, 2]], [[], [3], [-4]]),
        ("batch", [1, 2**30], [0, 2**30 + 1, "auto"]),
        ("chunks", ["auto", 1024], [0, 1025]),
        ("threads", ["auto", 1024], [0, 1025]),
        ("halo", [{}, {"width": 0, "periodic": [False]}], [1, {"width": [-1]}, {"periodic": 3}, {"x": 1}]),
        ("kernel", ["random", "k.h5:/k"], ["plane-waves", {}]),
        ("input", ["plane-waves", {"file": "a", "dataset": None}], ["noise", {"file": ""}, {"file": 1}]),
        ("seed", [0, 2**64 - 1], [-1, 2**64, 0.5]),
        ("save", ["a.h5"], ["", True, 1]),
        ("duration_s", [0.1, 1e8], [0, 2e8]),
        ("expect", [{"max_median_s": 1}], [1, {"max_median_s": -1}, {"median": 1}]),
        ("warmup", [0, 10**7], [-1, 10**7 + 1]),
        ("iterations", [1, "auto"], [0, 10**7 + 1]),
        (
            "baselines",
            [[], ["cufft", "fftw-mpi"], ["all", {"module": "a.so"}]],
            [["pocketfft"], [{"module": 1}], 1],
        ),
        ("timeout_s", [0.5], [0, "auto"]),
    ],
)
def test_the_schema_and_the_program_agree_on_values(fftbench, schema, key, valid, invalid):
    # The program reads a value that a sweep replaces, but needn't be able to run it.
    def replaced(value):
        return {"shape": [8], key: value, "sweep": {key: [[8] if key == "shape" else None]}}

    for value in [*valid, None]:
        assert is_valid(schema, replaced(value)), value
        assert is_valid(schema, {"shape": [8], "sweep": {key: [value]}}), value
        plan(fftbench, replaced(value), expect=0)
    for value in invalid:
        assert not is_valid(schema, replaced(value)), value
        assert not is_valid(schema, {"shape": [8], "sweep": {key: [value]}}), value
        assert f"line 1: {key}: " in plan(fftbench, replaced(value), expect=2).stderr


@pytest.mark.parametrize(
    "config",
    [
        {},
        {"shape": None},
        {"input": "random"},
        {"shape": [8], "shap": 1},
        {"shape": [8], "sweep": {"seed": 1}},
    ],
)
def test_the_schema_and_the_program_refuse_the_same_configs(fftbench, schema, config):
    assert not is_valid(schema, config)
    plan(fftbench, config, expect=2)


@pytest.mark.parametrize("pdims", [[-2, -2], [3, 2], [4, 1073741825]])
def test_bad_pdims_end_every_rank_with_one_message(fftbench, pdims):
    run = fftbench.run({**QUICK, "shape": [8, 8, 8], "pdims": pdims}, ranks=4, expect=2, timeout=30)
    assert len([line for line in run.stderr.splitlines() if "error" in line and "pdims" in line]) == 1


def test_a_sweep_skips_values_that_exclude_each_other(fftbench):
    sweep = {"workload": ["fft", "halo"], "wire": ["exact", "float16"]}
    cases = fftbench.run({**QUICK, "shape": [4, 4, 4], "halo": {"width": 2}, "sweep": sweep}).cases
    assert [case["status"] for case in cases] == ["passed", "passed", "passed", "skipped"]
