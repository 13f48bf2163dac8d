//! Finds the user's own file and line for a compiler that ignores `#line`, as NVIDIA's for OpenCL does.

/// Rewrites each line of a log that starts with `prefix` and the number of a line in `text`.
pub fn relocate(log: &str, prefix: &str, text: &str) -> String {
    if !log.contains(prefix) {
        return log.to_owned();
    }
    let marks: Vec<_> = text.lines().zip(1..).filter_map(|(line, at)| mark(line, at)).collect();
    let relocated = |line: &str| {
        let (number, rest) = line.strip_prefix(prefix)?.split_once(':')?;
        let number: usize = number.parse().ok()?;
        let mark = marks[..marks.partition_point(|mark| mark.at < number)].last()?;
        Some(format!("{}:{}:{rest}", mark.file, mark.next.checked_add(number - mark.at - 1)?))
    };
    log.lines().map(|line| relocated(line).unwrap_or_else(|| line.to_owned())).collect::<Vec<_>>().join("\n")
}

/// A `#line` directive in line `at`, which says that the line after it is `next` of `file`.
struct Mark<'a> {
    at: usize,
    next: usize,
    file: &'a str,
}

fn mark(line: &str, at: usize) -> Option<Mark<'_>> {
    let (next, file) = line.strip_prefix("#line ")?.split_once(' ')?;
    Some(Mark { at, next: next.parse().ok()?, file: file.trim_matches('"') })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_counted_from_the_last_mark() {
        let text = "#define A\n#line 1 \"h\"\na\n#line 7 \"my main.cl\"\nb\nc";
        let log = "<k>:6:2: error\n c\n<k>:3:1: note\n<k>:1:1: note";
        assert_eq!(relocate(log, "<k>:", text), "my main.cl:8:2: error\n c\nh:1:1: note\n<k>:1:1: note");
    }
}
