//! The parts of a reported test's name, such as `tests.test_a > test_sum[1-2]`.

/// Parts a test's name from the suites around it, as in the rules' messages.
pub(super) const SEPARATOR: &str = " > ";

/// Without the suites, classes and modules around it: `test_sum[1-2]`.
pub(super) fn own_name(name: &str) -> &str {
    let function = function_of(name);
    let last = function.rsplit(SEPARATOR).next().unwrap_or(function);
    let is_path = last.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':'));
    let own = if is_path { last.rsplit("::").next().unwrap_or(last) } else { last };
    &name[function.len() - own.len()..]
}

/// Without the parameters that pytest and JUnit add to a function's name, which may hold anything.
pub(super) fn function_of(name: &str) -> &str {
    let Some((function, rest)) = name.split_once(['[', '(']) else { return name };
    let last = function.rsplit(SEPARATOR).next().unwrap_or(function);
    let is_suite = [") > ", "] > "].iter().any(|end| rest.contains(end));
    if is_suite || last.is_empty() || last.contains(' ') { name } else { function }
}

/// What tells a function's cases apart: `[1-2]`.
pub(super) fn parameters(name: &str) -> &str {
    &name[function_of(name).len()..]
}

/// As the source has it: `test_sum`.
pub(super) fn declared_name(name: &str) -> &str {
    own_name(function_of(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_are_told_from_prose_and_from_suites() {
        for (name, parts) in [
            ("a.b > test_sum[1 > 2]", ["test_sum[1 > 2]", "test_sum", "[1 > 2]"]),
            ("app > sums::adds", ["adds", "adds", ""]),
            ("sum() > adds one", ["adds one", "adds one", ""]),
            ("sum > adds (twice)", ["adds (twice)", "adds (twice)", ""]),
        ] {
            assert_eq!([own_name(name), declared_name(name), parameters(name)], parts);
        }
    }
}
