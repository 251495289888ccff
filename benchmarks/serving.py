"""Time `sandarbha serve`.

It compares translation throughput with a plain FastAPI app, and search latency with the same call in one process.
Then it overloads the server with ten times the clients that it takes, and watches its memory.
"""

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
MAX_QUERIES = 200
OVERLOAD_FACTOR, OVERLOAD_SECONDS, MEMORY_SAMPLES = 10, 60, 6


def plain_app():
    """Build the baseline: FastAPI with one call to `generate` for each request."""
    from fastapi import FastAPI
    from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    app = FastAPI()
    app.get("/readyz")(lambda: "ready")

    @app.post("/translate")
    def translate(body: dict):
        inputs = tokenizer(f"translate English to German: {body['q']}", return_tensors="pt")
        ids = model.generate(**inputs, num_beams=BEAM, max_new_tokens=256)
        return {"translatedText": tokenizer.decode(ids[0], skip_special_tokens=True)}

    return app


def fields(text):
    """Return the fields of a request to translate English into German."""
    return {"q": text, "source": "en", "target": "de"}


def requests_per_second(url, sentences):
    """Measure a server's throughput with `CLIENTS` clients, one sentence to a request."""
    with httpx.Client(base_url=url, timeout=600) as client, ThreadPoolExecutor(CLIENTS) as clients:
        client.post("/translate", json=fields("Loading is not timed."))
        start = time.perf_counter()
        list(clients.map(lambda text: client.post("/translate", json=fields(text)).raise_for_status(), sentences))
        return len(sentences) / (time.perf_counter() - start)


def baseline_throughput(sentences):
    """Start `plain_app` in its own process, and return its requests per second."""
    command = [sys.executable, "-m", "uvicorn", "serving:plain_app", "--factory", "--port", str(port := free_port())]
    with subprocess.Popen([*command, "--log-level", "error"], cwd=Path(__file__).parent) as process:
        try:
            until(lambda: is_ready(f"http://127.0.0.1:{port}"))
            return requests_per_second(f"http://127.0.0.1:{port}", sentences)
        finally:
            process.terminate()


def median_ms(call, queries):
    """Return the median time of `call(query)`, in milliseconds."""
    seconds = []
    for query in queries:
        start = time.perf_counter()
        call(query)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def overload(server, sentences, seconds):
    """Print the statuses that far too many clients get, and the server's memory meanwhile."""
    texts, clients = cycle(sentences), OVERLOAD_FACTOR * (Capacity().concurrency + Capacity().queue)

    def request(client):
        reply = client.post(f"{server.url}/translate", json=fields(next(texts)))
        time.sleep(10 * int(reply.headers.get("Retry-After", 0)))  # or the clients would take both cores
        return reply.status_code

    memory = []
    with load(clients, request) as statuses:
        for _ in range(MEMORY_SAMPLES):
            time.sleep(seconds / MEMORY_SAMPLES)
            memory.append(f"{memory_gb(server.process):.2f}")
    print(f"{clients} clients: {dict(Counter(map(repr, statuses)))}. GB through {seconds} s: {', '.join(memory)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", help="parallel text with English")
    parser.add_argument("index")
    parser.add_argument("queries")
    parser.add_argument("--rows", type=int, default=64, help="0 times only search")
    args = parser.parse_args()
    sentences = [row.texts["en"] for row in read_parallel(args.sentences)][: args.rows]
    queries = list(read_queries(Location.of(args.queries)).values())[:MAX_QUERIES]
    baseline = baseline_throughput(sentences) if sentences else None
    with Server("--translator", MODEL, "--index", args.index) as server, httpx.Client(base_url=server.url) as client:
        direct = median_ms(open_index(args.index).search, queries)
        served = median_ms(lambda query: client.post("/search", json={"q": query}).raise_for_status(), queries)
        print(f"Median search: {served:.1f} ms, against {direct:.1f} in one process: {served - direct:.1f} ms more")
        if sentences:
            rate = requests_per_second(server.url, sentences)
            speedup = rate / baseline
            print(f"{CLIENTS} clients: {rate:.2f} requests a second, against {baseline:.2f}: {speedup:.1f} times")
            overload(server, sentences, OVERLOAD_SECONDS)
