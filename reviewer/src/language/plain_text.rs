//! Well-known markers, for code that has no syntax tree: other languages, and lines that do not
//! parse. Each line is read alone, so a block comment or a long string can pass for code.

use std::sync::{LazyLock, OnceLock};

use regex::bytes::{Regex, RegexBuilder};

use super::statement::stance_of_failure;
use crate::inventory::Stance;
use crate::paths;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    /// It switches off the test or the suite that it stands on.
    Skip,
    /// It has a condition, or is a statement that may stand under one.
    PossibleSkip,
    Focus,
    /// It begins a test.
    Test,
}

/// Languages that share their markers.
struct Family {
    extensions: &'static [&'static str],
    /// Regular expressions. The first that matches decides.
    markers: &'static [(Marker, &'static str)],
}

use Marker::{Focus, PossibleSkip, Skip, Test};

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    Family { extensions: &["groovy", "java", "kt", "kts", "scala"], markers: &[
        (Skip, r#"@(\w+\.)*(Disabled|Ignored?|PendingFeature)\b|^x(it|test|describe|context|should)\(|^ignore\("|(config|@Test)\(.*enabled *= *false|^test\(".*"\.ignore\)|^(it|".*").* ignore \{"#),
        (PossibleSkip, r"@(Disabled|Enabled)(On|If|For)\w*|@(IgnoreIf|Requires)\(|\bassume(True|False)\(|^(assume|cancel)\(|^pending$"),
        (Focus, r#"@IgnoreRest\b|^test\(".*"\.only\)"#),
        (Test, r#"^@Test\b|^(test|it)\(""#),
    ] },
    Family { extensions: &["m", "mm", "swift"], markers: &[
        (Skip, r#"@(Test|Suite)\(.*\.disabled\((\)|")|^x(it|describe|context)\(|\bfunc (_|x|skip_?|disabled?_?)[tT]est\w*\(\)"#),
        (PossibleSkip, r"\bXCT(Skip\w*|ExpectFailure)\b|\bwithKnownIssue\b|\.(disabled|enabled)\(if:"),
        (Focus, r"^f(it|describe|context)\("),
        (Test, r"^@Test\b|\bfunc test\w*\(\)"),
    ] },
    Family { extensions: &["php"], markers: &[
        (Skip, r#"^\}\)->(skip|todo)\((\)|['"])|\bfunction (_|x|skip_?|disabled?_?)[tT]est\w*\("#),
        (PossibleSkip, r"\bmarkTest(Skipped|Incomplete)\(|^\}\)->skip\w*\(|^#\[Requires\w+"),
        (Focus, r"^\}\)->only\("),
        (Test, r"\bfunction test\w*\(|^(it|test)\("),
    ] },
    Family { extensions: &["c", "cc", "cpp", "cu", "cxx", "h", "hpp"], markers: &[
        (Skip, r"\b\w*TEST\w*\(.*(\bDISABLED_|\[\.\]|\[!(hide|mayfail|shouldfail)\]|::skip\((true)?\)|::disabled\(\))|^IGNORE_TEST\("),
        (PossibleSkip, r"\b(GTEST_SKIP|QSKIP|QEXPECT_FAIL|SKIP|TEST_IGNORE(_MESSAGE)?|g_test_skip)\(|^# *if 0\b"),
        (Test, r"^(TEST(_F|_P|_CASE)?|BOOST_AUTO_TEST_CASE|RUN_TEST)\("),
    ] },
    Family { extensions: &["ex", "exs"], markers: &[
        (Skip, r#"^@(module|describe)?tag +(:skip\b|skip: +(true|"))"#),
        (PossibleSkip, r"^@(module|describe)?tag +(skip:|:(pending|flaky)\b)"),
        (Test, r#"^test ""#),
    ] },
    Family { extensions: &["dart"], markers: &[
        (Skip, r#"\bskip: *(true\b|['"])|^@Skip\("#),
        (PossibleSkip, r"\bskip: *(!|is|kIs|Platform)|\bmarkTestSkipped\("),
        (Focus, r"\bsolo: *true\b"),
        (Test, r"^test(Widgets)?\("),
    ] },
    Family { extensions: &["bash", "bats", "sh", "zsh"], markers: &[
        (Skip, r"^x(It|Describe|Context) "),
        (PossibleSkip, r#"(^|&& |\|\| |then )(skip|Skip|Pending|startSkipping)( +['"]| if |;|$)|^test_expect_failure "#),
        (Focus, r"^f(It|Describe|Context) |^# bats .*bats:focus"),
        (Test, r"^@test |^test_expect_success "),
    ] },
    Family { extensions: &["cs", "fs", "vb"], markers: &[
        (Skip, r#"^(\[|<|\[<)(Ignore\b|(Fact|Theory)\(.*Skip *:?= *")|^ptest(Case|List|Async)? "#),
        (PossibleSkip, r"\bAssert\.(Ignore|Inconclusive|Skip\w*)\(|\bskiptest "),
        (Focus, r"^ftest(Case|List|Async)? "),
        (Test, r"^(\[|<|\[<)(Fact|Theory|Test|TestMethod)\b"),
    ] },
    Family { extensions: &["cjs", "coffee", "cts", "js", "jsx", "mjs", "mts", "ts", "tsx"], markers: &[
        (Skip, r"^((it|test|describe|suite)\.skip|x(it|test|describe))\b"),
        (PossibleSkip, r"\b(t|this)\.skip\(|\.skipIf\("),
        (Focus, r"^((it|test|describe|suite)\.only|fit|fdescribe)[( ]"),
    ] },
    Family { extensions: &["go", "py", "rb", "rs"], markers: &[
        (Skip, r"^#\[ignore\b|^@(pytest\.mark|unittest)\.skip\b|^x(it|describe|context) "),
        (PossibleSkip, r#"\bt\.Skip(f|Now)?\(|\bpytest\.(skip\(|mark\.(skipif|xfail))|\bskipTest\(|^skip( ['"]|$)"#),
    ] },
    Family { extensions: &["hs", "lua"], markers: &[
        (Skip, r#"^x(it|describe|context) "|^pending\("#),
        (PossibleSkip, r"\bpendingWith |^(ignoreTest|expectFail)\w* "),
        (Focus, r#"^f(it|describe|context) ""#),
        (Test, r#"^it[ (]""#),
    ] },
    Family { extensions: &["pl", "t"], markers: &[
        (PossibleSkip, r"\bskip_all\b|^(SKIP|TODO): *\{|^local \$TODO\b"),
    ] },
    Family { extensions: &["r"], markers: &[
        (PossibleSkip, r"^(testthat::)?skip(_if\w*|_on_\w+)?\("),
        (Test, r"^test_that\("),
    ] },
    Family { extensions: &["jl"], markers: &[(Skip, r"^@test_(skip|broken) "), (Test, r"^@testset ")] },
    Family { extensions: &["zig"], markers: &[(PossibleSkip, r"\berror\.SkipZigTest\b"), (Test, r#"^test ""#)] },
    Family { extensions: &["clj"], markers: &[(Skip, r"\^:(kaocha/)?(skip|pending)\b|^#_ *\(deftest "), (Test, r"^\(deftest ")] },
    Family { extensions: &["sol"], markers: &[(PossibleSkip, r"\bvm\.skip\("), (Test, r"^function test")] },
    Family { extensions: &["ps1"], markers: &[
        (PossibleSkip, r"^(It|Describe|Context) .* -(Skip|Pending)\b|^Set-ItResult +-(Skipped|Inconclusive)"),
        (Test, r"^It "),
    ] },
    Family { extensions: &["feature"], markers: &[
        (PossibleSkip, r"^(@\S+ +)*@(skip|ignore|disabled|wip|pending)\b"),
        (Focus, r"^(@\S+ +)*@(only|focus)\b"),
        (Test, r"^Scenario( Outline)?:"),
    ] },
];

static COMPILED: [OnceLock<Vec<(Marker, Regex)>>; FAMILIES.len()] =
    [const { OnceLock::new() }; FAMILIES.len()];

/// Placeholders that are a word of their language.
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"(^|= |-> |return |\{ )TODO\((\)|")|(^|=>? )\?\?\?$|\btodo!\("#));
static FAILURE: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r"\b(throw|raise|die|error|failwith|fatalError|panic|preconditionFailure|revert|stop|assert|unimplemented)\b",
    )
});

fn compile(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).unicode(false).build().expect("a test compiles each pattern")
}

/// Reads the lines of one file.
#[derive(Clone, Copy)]
pub(crate) struct PlainText {
    family: Option<usize>,
    comment_marks: &'static [&'static str],
}

impl PlainText {
    pub(crate) fn for_file(path: &str) -> Self {
        let extension = paths::extension(path).to_ascii_lowercase();
        let comment_marks: &[&str] = match &*extension {
            "bash" | "bats" | "coffee" | "ex" | "exs" | "feature" | "jl" | "nim" | "pl" | "ps1"
            | "py" | "r" | "rb" | "sh" | "t" | "zsh" => &["#"],
            "hs" | "lua" => &["--"],
            "clj" => &[";"],
            "erl" => &["%"],
            "vb" => &["'"],
            "ml" => &["(*"],
            _ => &["//", "/*", "<!--"],
        };
        let family = FAMILIES.iter().position(|it| it.extensions.contains(&&*extension));
        Self { family, comment_marks }
    }

    /// The marker in a trimmed line, if it is not in a string or a comment.
    pub(crate) fn marker(self, line: &str) -> Option<Marker> {
        let family = self.family?;
        let compile = |&(marker, pattern)| (marker, compile(pattern));
        let patterns =
            COMPILED[family].get_or_init(|| FAMILIES[family].markers.iter().map(compile).collect());
        patterns.iter().find(|(_, it)| self.find_code(it, line).is_some()).map(|&(it, _)| it)
    }

    /// How the placeholder in a trimmed line presents itself, if there is one.
    pub(crate) fn placeholder(self, line: &str) -> Option<Stance> {
        let may_have_word = ["TODO(", "???", "todo!"].iter().any(|it| line.contains(it));
        if may_have_word && self.find_code(&PLACEHOLDER, line).is_some() {
            return Some(Stance::Pending);
        }
        let may_fail = ["mplement", "TODO", "todo"].iter().any(|it| line.contains(it));
        let start = may_fail.then(|| self.find_code(&FAILURE, line))??;
        stance_of_failure(line.get(start..line.len() - self.comment(line).len())?)
    }

    /// The comment that ends a trimmed line, with its mark. It is empty if there is none.
    pub(crate) fn comment(self, line: &str) -> &str {
        if line.starts_with("* ") && self.comment_marks.contains(&"/*") {
            return line;
        }
        let opens = |&at: &usize| {
            (at == 0 || line[..at].ends_with([' ', '\t', ';']))
                && self.comment_marks.iter().any(|mark| line[at..].starts_with(mark))
        };
        outside_strings(line).find(opens).map_or("", |at| &line[at..])
    }

    /// The code in a trimmed line that is nothing but a comment.
    pub(crate) fn uncommented(self, line: &str) -> Option<&str> {
        self.comment_marks.iter().find_map(|mark| line.strip_prefix(mark)).map(str::trim)
    }

    fn find_code(self, pattern: &Regex, line: &str) -> Option<usize> {
        let start = pattern.find(line.as_bytes())?.start();
        let code_end = line.len() - self.comment(line).len();
        (start <= code_end && outside_strings(line).any(|at| at == start)).then_some(start)
    }
}

/// The offsets of the characters that are not inside quotation marks.
fn outside_strings(line: &str) -> impl Iterator<Item = usize> {
    let (mut quote, mut is_escaped) = (None, false);
    line.char_indices().filter_map(move |(at, c)| {
        let was_outside = quote.is_none();
        match (quote, c) {
            _ if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            _ => {}
        }
        was_outside.then_some(at)
    })
}

#[test]
fn every_pattern_compiles_and_spares_ordinary_code() {
    let markers = FAMILIES.iter().flat_map(|family| family.markers);
    for pattern in markers.map(|(_, it)| compile(it)).chain([PLACEHOLDER.clone(), FAILURE.clone()])
    {
        assert!(!pattern.is_match(b"rest = items.skip(2)"), "{pattern}");
    }
}
