"""The `translate` command."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from sandarbha import DEFAULT_TRANSLATOR
from sandarbha.cli.logs import native_output_logged
from sandarbha.cli.options import TRANSLATOR_HELP, Beam, Device, Precision
from sandarbha.errors import UserError

_CHUNK_LINES = 512


def translate(
    source: Annotated[str, Option("--from", help="The text's language, such as kn or Kannada.")],
    target: Annotated[str, Option("--to", help="The language to write.")],
    file: Annotated[str, Argument(help="Text with a paragraph on each line. By default, stdin.")] = "-",
    model: Annotated[str | None, Option(help=f"{TRANSLATOR_HELP} By default, {DEFAULT_TRANSLATOR}.")] = None,
    beam: Beam = 4,
    precision: Precision = "auto",
    device: Device = "auto",
    out: Annotated[
        str | None, Option(help="A folder. With it, FILE may be a folder too, and Ray does the work.")
    ] = None,
) -> None:
    """Translate text, keeping its line and paragraph breaks. Lines to check are named on stderr."""
    from sandarbha.files.lines import MAX_LINES_BYTES
    from sandarbha.files.location import Location, decode_utf8
    from sandarbha.runtime.progress import progress_bars
    from sandarbha.text.language_detection import language_mismatch
    from sandarbha.text.languages import get_language
    from sandarbha.translation import Translator

    if out:
        from sandarbha.workflows.translate_files import FLAGS, translate_files

        if file == "-":
            raise UserError("With --out, name a file or a folder to translate.")
        options = {"beam": beam, "precision": precision, "device": device}
        with native_output_logged():
            count, faults = translate_files(Location.of(file), Location.of(out), model, (source, target), **options)
        print(f"{count:,} files written to {Location.of(out)}. Lines to check are in {FLAGS} there.")
        if faults:
            raise UserError("\n".join(faults))
        return
    translator = Translator(model, source, target, beam=beam, precision=precision, device=device)
    text = (
        decode_utf8(sys.stdin.buffer.read(), "stdin") if file == "-" else Location.of(file).read_text(MAX_LINES_BYTES)
    )
    if seen := language_mismatch(text[:100_000], get_language(source)):
        typer.echo(f"The text looks like {seen}, not {get_language(source).name}. Check --from.", err=True)
    lines = text.splitlines(keepends=True)
    with progress_bars(shown=len(lines) > _CHUNK_LINES and not sys.stdout.isatty()) as progress:
        bar = progress.add_task("Translating lines", total=len(lines))
        for start in range(0, len(lines), _CHUNK_LINES):
            for number, own in enumerate(translator.translate(lines[start : start + _CHUNK_LINES]), start + 1):
                sys.stdout.write(own.text)
                for _, flag in own.flags:
                    typer.echo(f"Line {number}: {flag}.", err=True)
            sys.stdout.flush()
            progress.advance(bar, len(lines[start : start + _CHUNK_LINES]))
