"""What the manual names is there: pages, headings, files, commands, options and examples."""

import ast
import re
import tomllib
from importlib import import_module
from pathlib import Path

import click
import pytest

from companion_app.cli import main as app
from edge_agent.cli import main
from tests.helpers import lissom
from training.cli import main as lab

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = {"lissom": main, "lissom-lab": lab, "lissom-app": app}
FOLDERS = "benchmarks companion_app deploy docs edge_agent firmware_bridge models_onnx scripts"
FOLDERS += " tests training"
FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
CALL = re.compile(r"(?<![^\s(])(?<!-u )(lissom(?:-lab|-app)?)(?= |$)((?:(?! -- |[#>;&]| \| ).)*)")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCED.sub("", page.read_text())


def spans(page):
    return [" ".join(span.split()) for span in re.findall("`([^`]+)`", prose(page))]


def typed(page):
    """Lines of shell, and whatever stands in backticks."""
    blocks = [code for kind, code in FENCED.findall(page.read_text()) if kind != "python"]
    return [*"".join(blocks).replace("\\\n", " ").splitlines(), *spans(page)]


def links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        yield (page.parent / name).resolve() if name else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall("^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def under(command):
    if not isinstance(command, click.Group):
        return {}
    context = click.Context(command)
    return {name: command.get_command(context, name) for name in command.list_commands(context)}


def every_command(commands=PROGRAMS):
    for name, command in commands.items():
        yield name, command
        yield from ((f"{name} {rest}", each) for rest, each in every_command(under(command)))


def options(command):
    parameters = command.get_params(click.Context(command))
    return {name for parameter in parameters for name in parameter.opts + parameter.secondary_opts}


def unknown_words(line):
    """The commands and options in a line that the program before them does not have."""
    for program, rest in CALL.findall(line):
        command, words = PROGRAMS[program], rest.split()
        while under(command) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
            if (command := under(command).get(word := words.pop(0))) is None:
                yield word
        if command:
            given = re.findall(r"(?<![^\s\[])--?[a-z][a-z-]*", rest)
            yield from (option for option in given if option not in options(command))


def test_the_reader_of_command_lines_finds_mistakes():
    line = "lissom simulate --seed 1 --sed 2 -- lissom publish modle x; lissom run [--json|--x] -q"
    assert list(unknown_words(line)) == ["--sed", "modle", "-q"]


@each_page
def test_links_reach_a_file_and_a_heading(page):
    assert [
        (target, anchor)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ] == []


def test_the_readme_links_every_page_and_every_picture_is_shown():
    assert set(PAGES[2:]) - {target for target, _ in links(PAGES[0])} == set()
    shown = {target for page in PAGES for target, _ in links(page)}
    assert set((ROOT / "docs/images").iterdir()) - shown == set()


@each_page
def test_commands_and_their_options_exist(page):
    assert [(line, word) for line in typed(page) for word in unknown_words(line)] == []


@each_page
def test_an_option_named_alone_is_some_commands(page):
    known = set().union(*(options(command) for _, command in every_command()))
    tools = [
        *ROOT.glob("benchmarks/**/*.py"),
        *ROOT.glob("scripts/*"),
        ROOT / "tests/fuzz/__main__.py",
    ]
    known |= {name for tool in tools for name in re.findall('"(--[a-z-]+)"', tool.read_text())}
    named = {match[0] for span in spans(page) if (match := re.match("--[a-z-]+", span))}
    assert named - known == set()


@each_page
def test_files_modules_extras_and_make_targets_exist(page):
    text, folder = "\n".join(typed(page)), f"(?:{'|'.join(FOLDERS.split())})"
    paths = re.findall(rf"(?<![\w/.]){folder}/[\w/.*-]*\w", text)
    paths += [f"{name.replace('.', '/')}*" for name in re.findall(rf"-m ({folder}[\w.]*)", text)]
    paths += [f"benchmarks/{name}*" for name in re.findall(r"make bench-(?!all)([a-z_]+)", text)]
    assert [path for path in paths if not any(ROOT.glob(path))] == []

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = {name for names in re.findall(r"'\.\[(.*?)\]'", text) for name in names.split(",")}
    assert extras <= set(project["optional-dependencies"])
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"^make ([a-z]+)", text, re.MULTILINE)) <= set(targets)


@each_page
def test_python_examples_import_what_exists(page):
    for kind, code in FENCED.findall(page.read_text()):
        for node in ast.walk(ast.parse(code if kind == "python" else "")):
            if isinstance(node, ast.ImportFrom):
                module = import_module(node.module)
                assert [each.name for each in node.names if not hasattr(module, each.name)] == []


def first_block(name, kind):
    blocks = FENCED.findall((ROOT / "docs" / name).read_text())
    return next(code for found, code in blocks if found == kind)


@pytest.mark.parametrize(
    ("name", "printed"),
    [
        ("architecture.md", "Fall(t="),
        ("features.md", "(100, 148)"),
        ("physiology.md", "heart_rate_bpm=75.0, rmssd_ms=40.0"),
    ],
)
def test_an_example_that_needs_no_file_prints_what_it_says(name, printed, capsys):
    exec(first_block(name, "python"), {})
    assert printed in capsys.readouterr().out


def test_the_example_recording_holds_a_fall(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(first_block("simulate.md", "python"), {})
    assert "1 fall" in lissom("analyse", "fall.csv").output


def test_the_example_plan_is_read_back(tmp_path):
    (tmp_path / "plan.toml").write_text(first_block("plan.md", "toml"))
    shown = lissom("plan", "--home", tmp_path).output
    assert "forward reach: 8 times" in shown
    assert "Quiet hours" not in shown


def test_every_command_is_in_the_docs_and_has_an_example_that_holds():
    docs = "".join(page.read_text() for page in PAGES[2:])
    for name, command in every_command():
        assert name in docs
        text = command.get_help(click.Context(command))
        example = re.search(rf"Examples?:\s+({name}\b.*?)\n\n", text, re.DOTALL)
        assert example, name
        lines = example[1].replace("\\\n", " ").splitlines()
        assert [word for line in lines for word in unknown_words(line)] == []


@pytest.mark.parametrize("program", ["lissom", "lissom-lab"])
def test_the_list_of_commands_cuts_no_sentence_short(program):
    text = PROGRAMS[program].get_help(click.Context(PROGRAMS[program], terminal_width=78))
    assert [line for line in text.partition("Options:")[2].splitlines() if "..." in line] == []
