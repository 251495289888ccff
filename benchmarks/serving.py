"""Serving against a plain FastAPI app, search against the same call in one process, and ten times too many clients."""

import argparse
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path
from statistics import median

import httpx

from measuring import memory_gb
from sandarbha.files.location import Location
from sandarbha.files.parallel import read_parallel
from sandarbha.retrieval.evaluation.judgements import read_queries
from sandarbha.serving.settings import Capacity
from sandarbha.workflows import open_index

sys.path.append(str(Path(__file__).parents[1]))
from tests.support.servers import Server, free_port, is_ready, load, until

MODEL, BEAM, CLIENTS = "google-t5/t5-small", 4, 16


def plain_app():
    from fastapi import FastAPI
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    app, tokenizer, model = (
        FastAPI(),
        AutoTokenizer.from_pretrained(MODEL),
        AutoModelForSeq2SeqLM.from_pretrained(MODEL),
    )
    app.get("/readyz")(lambda: "ready")

    @app.post("/translate")
    def translate(body: dict):
        inputs = tokenizer(f"translate English to German: {body['q']}", return_tensors="pt")
        ids = model.generate(**inputs, num_beams=BEAM, max_new_tokens=256)
        return {"translatedText": tokenizer.decode(ids[0], skip_special_tokens=True)}

    return app


def body(text):
    return {"q": text, "source": "en", "target": "de"}


def requests_a_second(url, sentences):
    with httpx.Client(base_url=url, timeout=600) as client, ThreadPoolExecutor(CLIENTS) as clients:
        client.post("/translate", json=body("Loading is not timed."))
        start = time.perf_counter()
        list(clients.map(lambda text: client.post("/translate", json=body(text)).raise_for_status(), sentences))
        return len(sentences) / (time.perf_counter() - start)


def baseline(sentences):
    command = [sys.executable, "-m", "uvicorn", "serving:plain_app", "--factory", "--port", str(port := free_port())]
    with subprocess.Popen([*command, "--log-level", "error"], cwd=Path(__file__).parent) as process:
        try:
            until(lambda: is_ready(f"http://127.0.0.1:{port}"))
            return requests_a_second(f"http://127.0.0.1:{port}", sentences)
        finally:
            process.terminate()


def median_ms(call, queries):
    seconds = []
    for query in queries:
        start = time.perf_counter()
        call(query)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def overload(server, sentences, seconds):
    texts, clients = cycle(sentences), 10 * (Capacity().concurrency + Capacity().queue)

    def request(client):
        reply = client.post(f"{server.url}/translate", json=body(next(texts)))
        time.sleep(10 * int(reply.headers.get("Retry-After", 0)))  # or the clients would take both cores
        return reply.status_code

    with load(clients, request) as results:
        memory = [time.sleep(seconds / 6) or f"{memory_gb(server.process):.2f}" for _ in range(6)]
    print(f"{clients} clients: {dict(Counter(map(repr, results)))}. GB through {seconds} s: {', '.join(memory)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", help="parallel text with English")
    parser.add_argument("index")
    parser.add_argument("queries")
    parser.add_argument("--rows", type=int, default=64, help="0 times only search")
    given = parser.parse_args()
    sentences = [row.texts["en"] for row in read_parallel(given.sentences)][: given.rows]
    queries = list(read_queries(Location.of(given.queries)).values())[:200]
    theirs = baseline(sentences) if sentences else None
    with Server("--translator", MODEL, "--index", given.index) as server, httpx.Client(base_url=server.url) as client:
        alone = median_ms(open_index(given.index).search, queries)
        served = median_ms(lambda query: client.post("/search", json={"q": query}).raise_for_status(), queries)
        print(f"Median search: {served:.1f} ms, against {alone:.1f} in one process: {served - alone:.1f} ms more")
        if sentences:
            ours = requests_a_second(server.url, sentences)
            print(f"{CLIENTS} clients: {ours:.2f} requests a second, against {theirs:.2f}: {ours / theirs:.1f} times")
            overload(server, sentences, 60)
