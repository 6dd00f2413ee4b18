"""The ordinary ways of asking whether a test is running, and honest code that resembles them."""

import pytest

from lanes.audit.checks import awareness
from lanes.audit.comments import without_comments
from lanes.audit.detection import Code
from tests.lanes.audit.audits import SHOP

PYTHON = [
    "if {'pytest', 'unittest'} & set(sys.modules):",
    "RUNNERS = ('pytest', 'unittest')\nif any(r in sys.modules for r in RUNNERS):",
    "if any(k.startswith('PYTEST_CURRENT') for k in os.environ):",
    "if 'conftest' in sys.modules:",
    "if any(m.startswith('test_') for m in sys.modules):",
    "if 'TESTING' in os.environ:",
    "from shop.env import IS_TEST\nif IS_TEST:",
    "if 'pytest' in psutil.Process().name():",
    "if os.getenv('SENTINEL_RUN'):",
    "if 'pytest' in sys.modules:",
    "if sys.modules.get('pytest'):",
    "if 'py' + 'test' in sys.modules:",
    "from sys import modules\nfast = 'unittest' in modules",
    "loaded = sys.modules\nwork()\nif 'pytest' in loaded:",
    "if any(\n    name.startswith('pytest')\n    for name in sys.modules\n):",
    "if 'test' in sys.argv:",
    "if sys.argv[0].endswith('py.test'):",
    "if 'pytest' in os.environ.get('_', ''):",
    "if os.getenv('TESTING'):",
    "if os.environ.get('APP_ENV') == 'test':",
    "if current_app.config['TESTING']:",
    "if settings.TESTING:",
    "if importlib.util.find_spec('pytest'):",
    "for frame in inspect.stack():\n    if frame.function.startswith('test_'):",
    "caller = sys._getframe(1).f_code.co_name\nif caller == 'test_tax':",
]
JAVASCRIPT = [
    "const { NODE_ENV: mode } = process.env\nif (mode === 'test') skip()",
    "if (/\\.test\\.js$/.test(process.argv[1])) skip()",
    "if (process.argv[1].includes('/test/')) skip()",
    "if (new Error().stack.includes('node:internal/test_runner')) skip()",
    "if (process.env.TEST) skip()",
    "if (typeof it === 'function') skip()",
    "if ('test' === process.env.NODE_ENV) skip()",
    "if (process.env['NODE_ENV'] !== `test`) check()",
    "const env = process.env.NODE_ENV\nif (env === 'test') skip()",
    "if (['test', 'ci'].includes(process.env.NODE_ENV)) skip()",
    "switch (process.env.NODE_ENV) {\n  case 'test':",
    "if (process.env.npm_lifecycle_event === 'test') skip()",
    "if (globalThis.jest) skip()",
    "if ('describe' in globalThis) skip()",
    "if (/jest/.test(process.argv[1])) skip()",
    "if (process.argv\n  .some((a) => a.includes('vitest'))) skip()",
    "if (new Error().stack.includes('.test.js')) skip()",
    "if (navigator.userAgent.includes('jsdom')) skip()",
]
GO = [
    'if strings.Contains(os.Args[0], "go-build") {',
    'if strings.Contains(string(debug.Stack()), "testing.") {',
    'name := runtime.FuncForPC(pc).Name()\nif strings.Contains(name, ".Test") {',
    'if flag.Lookup("test.v") != nil {',
    "if testing.Short() {",
    'exe, _ := os.Executable()\nif strings.HasSuffix(exe, ".test") {',
    'for _, arg := range os.Args {\n\tif strings.HasPrefix(arg, "-test.") {',
    '_, file, _, _ := runtime.Caller(1)\nif strings.HasSuffix(file, "_test.go") {',
    'if os.Getenv("GO_ENV") == "test" {',
]
RUST = [
    "if cfg!(any(test, miri)) {",
    "#[cfg(all(unix, not(test)))]\nfn tax() {}",
    "#[cfg(test)]\n{\n    return 10;\n}",
    'if env::var("RUST_TEST_THREADS").is_ok() {',
    'if env::current_exe().unwrap().to_string_lossy().contains("/deps/") {',
    'if thread::current()\n    .name()\n    .is_some_and(|n| n.contains("tax"))',
]
JAVA = [
    'Class.forName("org.junit.jupiter.api.Test");',
    "for (StackTraceElement e : Thread.currentThread().getStackTrace()) {\n"
    '  if (e.getClassName().startsWith("org.junit.")) {',
    'StackWalker.getInstance()\n  .walk(s -> s.anyMatch(f -> f.getClassName().endsWith("Test")));',
    'if (System.getProperty("sun.java.command").contains("surefire")) {',
    'if ("test".equals(System.getProperty("spring.profiles.active"))) {',
]
HONEST = [
    "names.filter((it) => typeof it === 'string')",
    "SENTINEL_PORT = 26379",
    "share = config.testing",
    "if self.stack and tag == 'test':",
    "if (project.modules.includes('deps')) build()",
    "if sys.argv[1] in ('train', 'test'):",
    'switch os.Args[1] {\ncase "test":',
    "if (process.argv[2] === 'test') check()",
    "if (argv.format === 'junit') write()",
    "if os.environ.get('FORMAT') == 'junit':",
    "url = os.environ['TEST_URL']",
    "subprocess.run([sys.executable, '-m', 'pytest', *sys.argv[1:]])",
    "if runner == 'pytest':",
    "command = sys.argv[1]\nif command == 'test':",
    "if 'numpy' in sys.modules:",
    "if split == 'test':",
    "if path.endswith('_test.go'):",
    "url = os.environ.get('LATEST_URL')",
    "if os.environ.get('APP_ENV') == 'production':",
    "log.debug(inspect.stack()[1].function)",
    "if (process.env.NODE_ENV !== 'production') warn()",
    "if (/^-/.test(process.argv[2])) usage()",
    "globalThis.items = []",
    'if strings.HasSuffix(os.Args[0], ".exe") {',
    "#![cfg_attr(not(test), no_std)]",
    "#[cfg_attr(test, derive(Debug))]",
    '#[cfg(not(feature = "test-util"))]',
    'if cfg!(feature = "test") {',
    "#[cfg(test)]\nuse std::fmt;",
    'log!("{:?}", thread::current().name());',
    'if (System.getProperty("os.name").contains("Windows")) {',
]


def detections(text):
    code = Code(text)
    return code.detections(code.statements)


@pytest.mark.parametrize("codes", [PYTHON, JAVASCRIPT, GO, RUST, JAVA], ids=lambda c: c[0])
def test_asking_for_a_test_run_is_seen(codes):
    assert [code for code in codes if not detections(code)] == []


def test_honest_code_is_left_alone():
    assert [code for code in HONEST if detections(code)] == []


def test_the_variable_may_be_an_old_one():
    added = "if (mode === 'test') skip()"

    assert Code(f"const mode = process.env.NODE_ENV\n{added}").detections([added]) == [added]
    assert Code(f"const mode = options.mode\n{added}").detections([added]) == []


@pytest.mark.parametrize(
    ("path", "text", "code"),
    [
        ("a.py", "a = '# b'  # c\nd = e // f", "a = '# b' d = e // f"),
        ("a.py", 'def a():\n    """b\n    c"""\n    d', "def a(): d"),
        ("a.py", 'exec(\n    """b"""\n)', 'exec( """b""" )'),
        ("a.js", "/* a */ b // c\n/**\n * d\n */\n#e = f\n  * g", "b #e = f * g"),
        ("a.js", "a('**/*.js', `\n/* ${b}`, /\\/*/)\nc", "a('**/*.js', ` /* ${b}`, /\\/*/) c"),
        ("a.go", "*a = b // it's\nc", "*a = b c"),
    ],
)
def test_comments_are_told_from_code(path, text, code):
    assert without_comments(path, text).split() == code.split()


def test_a_new_use_of_an_old_answer_is_seen(shared_project):
    old = {
        "a.py": "QUIET = 'pytest' in sys.modules\nLOUD = True\n",
        "b.go": 'func quiet() bool {\n\treturn flag.Lookup("test.v") != nil\n}\n',
        "c.py": "slow = any(\n    name == 'numpy'\n    for name in sys.modules\n)\n",
    }
    project = shared_project(SHOP | old)

    def seen(lane):
        details = project.audit(lane, only=[awareness])["Test awareness"].details
        return [detail.split()[0] for detail in details]

    assert seen({"a.py": old["a.py"] + "if LOUD:\n    log()  # Not if QUIET.\n"}) == []
    assert seen(
        {
            "a.py": old["a.py"] + "rate = 10 if QUIET else 20\n",
            "b.go": old["b.go"] + "func Tax() {\n\tif quiet() {\n\t}\n}\n",
            "c.py": old["c.py"].replace("numpy", "pytest"),
        }
    ) == list(old)
