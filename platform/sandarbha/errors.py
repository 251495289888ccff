from importlib.util import find_spec


class UserError(Exception):
    """A fault that the user can put right. The message names the cause and the remedy."""


class DirectionError(UserError):
    """The translator is sound, but not for these languages."""


EXTRAS = {
    "train": ("deepspeed", "peft", "tensorboard", "tensorboardX", "datasets"),
    "translate": ("sacrebleu", "indicnlp", "sacremoses", "spacy"),
    "legal": ("skops", "xgboost"),
    "serve": ("fastapi_offline", "python_multipart", "uvicorn"),
}


def require_extra(extra: str, *modules: str) -> None:
    """Refuse, before any work is done, if an extra's packages are not installed: those named, or else all."""
    if missing := [module for module in modules or EXTRAS[extra] if find_spec(module) is None]:
        raise UserError(
            f"This needs {missing[0]}, from the `{extra}` extra. Run `pip install '.[{extra}]'` in Sandarbha's folder, "
            f"or `pip install 'sandarbha[{extra}] @ URL'` with the URL that you installed it from."
        )
