"""What the figures hold, checked on their data before anything is drawn."""

import pytest
from made_up import case, write

from fftbench_plot import by_case, by_size, scaling
from fftbench_plot.cli import ANALYSES
from fftbench_plot.draw_panels import series_looks
from fftbench_plot.results import read_results
from fftbench_plot.tables import case_rows, left_out


@pytest.fixture
def read(tmp_path):
    def cases_of(*files):
        results = read_results([write(tmp_path / f"{n}.json", cases) for n, cases in enumerate(files)])
        assert results.notes == []
        return results.cases

    return cases_of


def column(figure, name, direction="forward"):
    return [row.get(name) for row in figure.rows if row["direction"] == direction]


def test_time_has_a_panel_per_rank_count_and_a_line_per_grid_and_backend(read):
    choices = [(1, [1, 1], "mpi"), (2, [2, 1], "mpi"), (2, [1, 2], "mpi"), (2, [1, 2], "peer")]
    cases = [case([n] * 3, ranks, pdims=grid, backend=way) for ranks, grid, way in choices for n in (128, 64)]
    one, two = by_size.time_against_size(read(cases)).panels
    assert (one.title, two.title) == ("fft r2c float32 cpu, 1 rank", "fft r2c float32 cpu, 2 ranks")
    assert two.names == ["1×2 mpi", "1×2 peer", "2×1 mpi"]
    assert [point.x for point in two.lines[0].points] == [64**3, 128**3]


def test_a_backend_has_one_colour_in_every_panel_and_figure(read):
    choices = [(1, "peer"), (2, "mpi"), (2, "peer")]
    cases = read(
        [case([n] * 3, ranks, backend=way, pdims=[1, 1]) for ranks, way in choices for n in (32, 64)]
    )
    colors = {"mpi": set(), "peer": set()}
    for figure in (by_size.time_against_size(cases), scaling.strong_scaling(cases)):
        for panel in figure.panels:
            for series, look in series_looks(panel, figure.panels).items():
                colors["peer" if "peer" in series else "mpi"].add(look["color"])
    assert len(colors["peer"]) == len(colors["mpi"]) == 1 and colors["peer"] != colors["mpi"]


def test_strong_scaling_names_its_base_and_takes_the_fastest_grid(read):
    cases = [case(ranks=2, time_s=8), case(ranks=4, time_s=6), case(ranks=4, time_s=5, pdims=[2, 2])]
    figure = scaling.strong_scaling(read(cases, [case(ranks=8, time_s=4)]))
    assert column(figure, "efficiency") == pytest.approx([1, 0.8, 0.5])
    assert column(figure, "ideal_s") == pytest.approx([8, 4, 2])
    assert column(figure, "grid") == ["2×1", "2×2", "8×1"]
    assert figure.panels[0].names == ["mpi (base: 64×64×64 on 2 ranks)"]
    assert [line.style for line in figure.panels[0].lines] == ["forward", "ideal", "inverse"]


def test_an_automatic_backend_is_one_series_whatever_it_chose(read):
    cases = [case(ranks=n, backend=way, asked={"backend": "auto"}) for n, way in ((1, "mpi"), (2, "peer"))]
    assert column(scaling.strong_scaling(read(cases)), "series") == ["auto", "auto"]


def test_weak_scaling_counts_n_log_n_per_rank(read):
    cases = read([case([64] * 3, 1), case([128, 64, 64], 2), case([128] * 3, 8), case([512] * 3, 4)])
    figure = scaling.weak_scaling(cases)
    assert column(figure, "ranks") == [1, 2, 8]
    assert column(figure, "efficiency") == pytest.approx([1, 19 / 18, 21 / 18])
    assert scaling.strong_scaling(cases).panels == []


@pytest.mark.parametrize("settings", [{"workload": "halo"}, {"workload": "convolve", "axes": [-1]}])
def test_weak_scaling_counts_only_the_transformed_axes(read, settings):
    figure = scaling.weak_scaling(read([case([64] * 3, 1, **settings), case([128, 64, 64], 2, **settings)]))
    assert column(figure, "efficiency", "apply") == pytest.approx([1, 1])


def test_weak_scaling_takes_cubes_that_nearly_keep_the_load(read):
    figure = scaling.weak_scaling(read([case([n] * 3, ranks) for n, ranks in ((256, 1), (320, 2), (400, 4))]))
    assert column(figure, "ranks") == [1, 2, 4]


def test_repeats_are_pooled_and_their_spread_shows(read):
    (row, _) = by_size.time_against_size(read(*([case(time_s=time)] for time in (1, 2, 9)))).rows
    assert (row["runs"], row["time_s"]) == (3, 2)
    assert (row["time_s_low"], row["time_s_high"]) == pytest.approx((0.9, 10.8))


@pytest.mark.parametrize(
    "other",
    [
        case(name="after"),
        case(precision="float64"),
        case(layout="transposed"),
        case(in_place=True),
        case(batch=2),
        case(axes=[2]),
        case(asked={"engine": "vendor"}),
        {**case(), "nodes": 2},
    ],
)
def test_unlike_cases_are_not_pooled(read, other):
    assert column(by_size.time_against_size(read([case()], [other])), "runs") == [1, 1]


@pytest.mark.parametrize("key", ["fftbench", "commit", "mpi", "cpu"])
def test_versions_and_hardware_are_named_and_not_pooled(tmp_path, key):
    files = [
        write(tmp_path / f"{n}.json", [case(), case([32] * 3)], environment={key: n})
        for n in ("2024", "2025")
    ]
    figure = by_size.time_against_size(read_results(files).cases)
    assert column(figure, "runs") == [1] * 4
    assert "2024" in repr(figure.panels[0]) and "2025" in repr(figure.panels[-1])


def test_speed_is_the_other_time_over_ours(read):
    cases = read([case(time_s=2, baseline_s=5)])
    assert [row["speed"] for row in by_case.against_baselines(cases).rows] == pytest.approx([2.5, 2])
    assert [row["speed"] for row in by_case.against_limit(cases).rows] == pytest.approx([0.25, 0.2])


def test_a_baseline_with_idle_ranks_is_labelled_so(read):
    thin = case(ranks=4, baseline_s=5)
    thin["baselines"][0]["idle_ranks"] = 2
    assert "fftw-mpi, 2 of 4 ranks idle" in by_case.against_baselines(read([thin])).rows[0].values()


def test_a_failed_baseline_is_listed_and_not_drawn(read):
    failed = case(baseline_s=5)
    failed["baselines"][0].update(status="failed", reason="wrong spectrum")
    cases = read([failed])
    assert by_case.against_baselines(cases).panels == []
    assert [row["reason"] for row in left_out(cases)] == ["wrong spectrum"]


@pytest.mark.parametrize(
    "settings", [{"status": "failed"}, {"status": "skipped"}, {"status": "error"}, {"inject": "scale"}]
)
def test_bad_cases_are_listed_and_never_drawn(read, settings):
    cases = read([case([n, 8, 8], n // 8, baseline_s=1, **settings) for n in (8, 16)])
    assert all(analysis(cases).panels == [] for analysis in ANALYSES)
    assert len(left_out(cases)) == 2
    assert not any("time_s" in row for row in case_rows(cases))


def test_the_heat_map_shows_a_failure_as_a_word(read):
    skipped = case(backend="nccl", status="skipped", device="auto")
    cases = read([case(), case(backend="peer", status="failed", time_s=1e-6), skipped])
    cells = by_case.heat_map(cases).panels[0].cells
    assert cells["1×1", "nccl"].status == "skipped"
    assert cells["1×1", "mpi"].time.value == 0.01
    assert (cells["1×1", "peer"].time, cells["1×1", "peer"].status) == (None, "failed")


@pytest.mark.parametrize(
    ("settings", "mark"), [({"wire": "float16"}, "wire float16"), ({"status": "unvalidated"}, "unvalidated")]
)
@pytest.mark.parametrize("workload", ["fft", "convolve", "poisson", "transpose", "halo"])
def test_every_figure_draws_every_workload_with_its_marks(read, workload, settings, mark):
    choices = [(64, 1, "mpi"), (64, 2, "mpi"), (64, 2, "peer"), (128, 2, "mpi")]
    cases = read(
        [
            case([n, 64, 64], p, backend=way, baseline_s=1, workload=workload, **settings)
            for n, p, way in choices
        ]
    )
    for figure in (analysis(cases) for analysis in ANALYSES):
        assert figure.panels, figure.name
        assert all(mark in repr(panel) and workload in panel.title for panel in figure.panels), figure.name
        assert all(mark in row["variant"] for row in figure.rows), figure.name
