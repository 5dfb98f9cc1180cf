from collections.abc import Callable

from django.http import HttpResponse
from django.urls import URLPattern, path

from trees.models import (
    Audit,
    Comparison,
    Contest,
    Dataset,
    Experiment,
    Export,
    Extract,
    Lookup,
    Profiling,
    Resampling,
    Run,
    Scoring,
)
from trees.operations.jobs import JobModel
from trees.views import (
    common,
    comparisons,
    connections,
    datasets,
    deciding,
    experiments,
    exports,
    home,
    nodes,
    preparing,
    runs,
    scorings,
    sharing,
)


def _job_urls(model: JobModel, *further: Callable[..., HttpResponse]) -> list[URLPattern]:
    noun = model._meta.model_name
    return [
        path(f"{noun}s/<int:pk>/{view.__name__}/", view, {"model": model}, name=f"{noun}-{view.__name__}")
        for view in (common.status, common.cancel, *further)
    ]


urlpatterns = [
    path("", home.home, name="home"),
    path("upload/", home.upload, name="upload"),
    path("examples/<slug:name>/", home.try_example, name="example"),
    path("connections/", connections.index, name="connections"),
    path("connections/new/", connections.edit, name="connection-new"),
    path("connections/<int:pk>/", connections.browse, name="connection"),
    path("connections/<int:pk>/edit/", connections.edit, name="connection-edit"),
    path("connections/<int:pk>/use/", connections.use, name="connection-use"),
    path("connections/<int:pk>/delete/", connections.delete, name="connection-delete"),
    path("lookups/<int:pk>/", connections.lookup, name="lookup"),
    path("datasets/", datasets.index, name="datasets"),
    path("datasets/<int:pk>/", datasets.detail, name="dataset"),
    path("datasets/<int:pk>/columns/<int:position>/", datasets.edit_column, name="dataset-column"),
    path("datasets/<int:pk>/rows/", preparing.rows, name="dataset-rows"),
    path("datasets/<int:pk>/rows/keep/", preparing.keep_rows, name="dataset-keep-rows"),
    path("datasets/<int:pk>/new-column/", preparing.new_column, name="dataset-new-column"),
    path("datasets/<int:pk>/builder/", preparing.builder, name="dataset-builder"),
    path("datasets/<int:pk>/read/", datasets.read_again, name="dataset-read"),
    path("datasets/<int:pk>/count/", datasets.count_every_row, name="dataset-count"),
    path("datasets/<int:pk>/original/", datasets.original, name="dataset-original"),
    path("datasets/<int:pk>/sharing/", sharing.index, name="dataset-sharing"),
    path("datasets/<int:pk>/sharing/<int:share>/", sharing.change, name="dataset-share"),
    path("datasets/<int:pk>/runs/", runs.index, name="dataset-runs"),
    path("datasets/<int:pk>/runs/new/", runs.new, name="run-new"),
    path("runs/", runs.index, name="runs"),
    path("runs/<int:pk>/", runs.detail, name="run"),
    *(
        path(f"runs/<int:pk>/{tab}/", runs.detail, {"tab": tab}, name=f"run-{tab}")
        for tab in runs.TABS
        if tab
    ),
    path("runs/<int:pk>/trees/<int:side>/nodes/<int:node>/", nodes.panel, name="node"),
    path("runs/<int:pk>/trees/<int:side>/nodes/<int:node>/rows.csv", nodes.rows, name="node-rows"),
    path("extracts/<int:pk>/", nodes.extract, name="extract"),
    path("runs/<int:pk>/nodes/<int:node>/name/", nodes.name, name="node-name"),
    path("runs/<int:pk>/nodes/<int:node>/edit/", nodes.edit, name="node-edit"),
    path("runs/<int:pk>/switch/<int:other>/", nodes.switch, name="run-switch"),
    path("runs/<int:pk>/describe/", runs.describe, name="run-describe"),
    path("runs/<int:pk>/class/", runs.set_class, name="run-class"),
    path("runs/<int:pk>/profits/", runs.profits, name="run-profits"),
    path("runs/<int:pk>/cutoff/", deciding.cutoff, name="run-cutoff"),
    path("runs/<int:pk>/profile/", deciding.profile, name="profiling-start"),
    path("runs/<int:pk>/again/", runs.again, name="run-again"),
    path("runs/<int:pk>/prune/", runs.prune, name="run-prune"),
    path("runs/<int:pk>/resample/", runs.resample, name="resampling-start"),
    path("runs/<int:pk>/verify/", runs.verify, name="run-verify"),
    path("runs/<int:pk>/with-sample/", runs.add_sample, name="run-with-sample"),
    path("runs/<int:pk>/audit/start/", runs.start_audit, name="run-audit-start"),
    path("runs/<int:pk>/sample.csv", runs.download_sample, name="run-sample"),
    path("runs/<int:pk>/settings.json", runs.download_settings, name="run-settings"),
    path("runs/<int:pk>/result.<slug:name>", exports.download, name="run-download"),
    path("exports/<int:pk>/", exports.detail, name="export"),
    path("exports/<int:pk>/file/", exports.built_file, name="export-file"),
    path("runs/<int:pk>/compare/<int:other>/", comparisons.start, name="comparison-start"),
    path("runs/<int:pk>/compare/methods/", comparisons.start_methods, name="contest-start"),
    path("contests/<int:pk>/run/", comparisons.open_method, name="contest-run"),
    path("comparisons/<int:pk>/", comparisons.detail, name="comparison"),
    path("runs/<int:pk>/score/upload/", scorings.upload, name="scoring-upload"),
    path("runs/<int:pk>/score/start/", scorings.start, name="scoring-start"),
    path("scorings/<int:pk>/", scorings.detail, name="scoring"),
    path("scorings/<int:pk>/scored.csv", scorings.download, name="scoring-csv"),
    path("scorings/<int:pk>/delete/", scorings.delete, name="scoring-delete"),
    path("experiments/", experiments.index, name="experiments"),
    path("experiments/paper/", experiments.paper, name="paper"),
    path("datasets/<int:pk>/experiments/new/", experiments.new, name="experiment-new"),
    path("runs/<int:pk>/experiment/", experiments.from_run, name="run-experiment"),
    path("experiments/<int:pk>/", experiments.detail, name="experiment"),
    path("experiments/<int:pk>/again/", experiments.again, name="experiment-again"),
    path("experiments/<int:pk>/resume/", experiments.resume, name="experiment-resume"),
    path("experiments/<int:pk>/rows/<int:position>/", experiments.row, name="experiment-row"),
    path("experiments/<int:pk>/table.csv", experiments.download, name="experiment-csv"),
    *_job_urls(Experiment, common.delete),
    *_job_urls(Dataset, common.delete),
    *_job_urls(Lookup),
    *_job_urls(Audit),
    *_job_urls(Comparison),
    *_job_urls(Contest),
    *_job_urls(Profiling),
    *_job_urls(Resampling),
    *_job_urls(Scoring),
    *_job_urls(Export),
    *_job_urls(Extract),
    *_job_urls(Run, common.delete),
]
