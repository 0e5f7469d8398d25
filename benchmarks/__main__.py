"""Print each timing beside its target. Run it on an idle machine."""

import click

from benchmarks import authoring, grading, marking, plain

PARTS = {
    "class": grading.of_a_class,
    "mooc": grading.of_a_mooc,
    "authoring": authoring.main,
    "plain": plain.main,
    "marking": marking.main,
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--mooc/--no-mooc", default=True, help="Without PARTS: also grade 2,000 students.")
def main(parts: tuple[str, ...], mooc: bool) -> None:
    for name in parts or [name for name in PARTS if mooc or name not in ("mooc", "marking")]:
        PARTS[name]()


if __name__ == "__main__":
    main()
