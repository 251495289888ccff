"""A stand-in for the translation services."""


def translating_with(translate, requests=None):
    """Make a handler for `tiny.serving` that answers as LibreTranslate or Google does, according to the path.

    Each request's path, API key and body are added to `requests`.
    """

    def answer(path, headers, body):
        if requests is not None:
            requests.append((path, headers.get("X-Goog-Api-Key") or body.get("api_key"), body))
        texts = list(map(translate, body["q"]))
        if path == "/translate":
            return 200, {"translatedText": texts}
        return 200, {"data": {"translations": [{"translatedText": text} for text in texts]}}

    return answer
