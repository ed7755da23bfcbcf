import pytest

from tests.support.flows import gives, line, step


@pytest.fixture
def evaluate(run):
    def evaluate(language, code, **more):
        code = step("f", "function", language=language, code=code, **more)
        return run(line(step("v", "set_var", values={"rate": 2}), code, gives("{{ f }}")))

    return evaluate


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("javascript", "console.log(1)\nreturn {sum: ctx.input.n * ctx.vars.rate, text: `a\n 好`} // done"),
        ("python", 'print(1)\ntext = """a\n 好"""\nreturn {"sum": ctx.input["n"] * ctx.vars["rate"], "text": text}'),
    ],
)
def test_code_sees_its_input_and_the_variables(evaluate, language, code):
    assert evaluate(language, code, input={"n": 21}).output == {"sum": 42, "text": "a\n 好"}


@pytest.mark.parametrize(
    ("language", "code", "error"),
    [
        ("javascript", "return require('fs')", "CODE_FAILED"),
        (
            "javascript",
            "return [typeof fetch, typeof std, typeof os].map(t => t == 'undefined' ? null.x : t)",
            "CODE_FAILED",
        ),
        ("javascript", "const all = []; for (;;) all.push(new Uint8Array(5e7))", "OUT_OF_MEMORY"),
        ("javascript", "const f = () => f(); f()", "CODE_FAILED"),
        ("python", "return open('flow.json').read()", "CODE_FAILED"),
        ("python", "import socket", "CODE_FAILED"),
        ("python", "return len('x' * 10**9)", "OUT_OF_MEMORY"),
        ("python", "return (", "CODE_FAILED"),
    ],
)
def test_code_is_fenced_in(evaluate, language, code, error):
    assert evaluate(language, code).errors[0].code == error


@pytest.mark.parametrize(("language", "endless"), [("javascript", "for (;;) {}"), ("python", "while True: pass")])
def test_endless_code_is_stopped_and_the_next_runs(evaluate, language, endless):
    assert evaluate(language, endless, timeout_s=0.5).errors[0].code == "TIMEOUT"
    assert evaluate(language, "return 1").output == 1


def test_one_step_leaves_nothing_for_the_next(evaluate):
    evaluate("javascript", "globalThis.left = 1")
    assert evaluate("javascript", "return typeof left").output == "undefined"


def test_code_that_takes_the_context_whole_has_the_variables(evaluate):
    assert evaluate("javascript", "return ctx.input && ctx", input=1).output == {"input": 1, "vars": {"rate": 2}}


def test_a_python_body_may_be_pasted_with_its_indentation(evaluate):
    assert evaluate("python", "    n = 1\n    return n + 1").output == 2


def test_a_map_and_a_set_keep_what_they_hold(evaluate):
    assert evaluate("javascript", "return new Map([['a', new Set([1, 1, 2])]])").output == {"a": [1, 2]}


@pytest.mark.parametrize("language", ["javascript", "python"])
def test_a_limit_that_means_never(evaluate, language):
    assert evaluate(language, "return 1", timeout_s=1e30).output == 1
