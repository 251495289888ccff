"""The files in serve/, which `serve deploy` reads."""

import json

import httpx
import pytest
import yaml

from sandarbha.serving.settings import Settings
from tests.serving.helpers import ORDER, run_command, without_facts
from tests.support import ROOT, tiny, toy
from tests.support.servers import LocalCluster, free_port, is_ready, until


@pytest.mark.parametrize("file", sorted((ROOT / "serve").glob("*.yaml")), ids=lambda file: file.stem)
def test_each_serve_config_passes_serves_schema(file):
    from ray.serve.schema import ServeDeploySchema

    (application,) = ServeDeploySchema.model_validate(yaml.safe_load(file.read_text())).applications
    assert Settings(**application.args).api_key == "auto"


@pytest.mark.slow
def test_serve_deploy_runs_the_model_deployments_as_the_commands_do(labeller, model, tmp_path):
    from sentence_transformers import CrossEncoder

    from tests.retrieval.toy_collection import build_toy_index

    index, reranker = build_toy_index(tmp_path, models=[model]), str(tmp_path / "cross")
    CrossEncoder(f"{model}/bert", num_labels=1).save(reranker)
    summariser = tiny.other_family(tmp_path / "t5", "t5", ORDER.read_text().splitlines())
    config = yaml.safe_load((ROOT / "serve/local.yaml").read_text())
    config["http_options"]["port"] = port = free_port()
    args = {"labeller": labeller, "summariser": summariser, "index": str(index), "reranker": reranker}
    config["applications"][0]["args"] = args
    (tmp_path / "serve.yaml").write_text(yaml.safe_dump(config))
    url, query = f"http://127.0.0.1:{port}", toy.sentence([1, 2, 3], "en")

    with LocalCluster(head_cpus=2) as cluster, httpx.Client(base_url=url, timeout=120) as client:
        assert cluster.run("serve", "deploy", tmp_path / "serve.yaml").returncode == 0
        until(lambda: is_ready(url), 400)
        search = client.post("/search", json={"q": query, "glosses": True}).json()
        legal = client.post("/legal/summarize", json={"text": ORDER.read_text(), "method": "abstractive"}).json()
        assert client.get("/info", headers={"Host": "example.org"}).status_code == 403

    hits = json.loads(run_command("search", index, query, "--model", reranker, "--json").stdout)
    assert [(hit["id"], hit["verses"]) for hit in search["hits"]] == [(hit["id"], hit["verses"]) for hit in hits]
    command = run_command("legal", "summarize", ORDER, "--model", labeller, "--summary-model", summariser, "--json")
    assert legal["summaries"] == without_facts(json.loads(command.stdout))
    assert "cross@" in search["model"] and "t5@" in legal["model"]
