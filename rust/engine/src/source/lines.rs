//! Gives a compiler's messages the user's own file, line number and line, where the compiler does not.

/// Rewrites each line of a log that starts with `prefix` and the number of a line in `text`. NVIDIA's compiler for OpenCL
/// ignores `#line`.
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

/// Adds the source line to each message that names one and does not show it, as PoCL's and Mesa's do not.
pub fn quote(log: &str, text: &str) -> String {
    let lines: Vec<_> = if log.is_empty() { Vec::new() } else { text.lines().collect() };
    let marks: Vec<_> = lines.iter().zip(1..).filter_map(|(line, at)| mark(line, at)).collect();
    let named = |message: &str| {
        let message = format!(" {message}");
        marks.iter().enumerate().find_map(|(index, mark)| {
            let number: usize = message.split_once(&format!(" {}:", mark.file))?.1.split(':').next()?.parse().ok()?;
            let at = mark.at.checked_add(number.checked_sub(mark.next)?)?;
            lines.get(at).filter(|_| marks.get(index + 1).is_none_or(|next| at + 1 < next.at))
        })
    };
    let quoted = |message: &str| match named(message).filter(|line| !log.contains(**line)) {
        Some(line) => format!("{message}\n{line}"),
        None => message.to_owned(),
    };
    log.lines().map(quoted).collect::<Vec<_>>().join("\n")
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
        let log = "error: my main.cl:8:2: no\nerror: h:2:1: no";
        assert_eq!(quote(log, &format!("{text} = 1;")), "error: my main.cl:8:2: no\nc = 1;\nerror: h:2:1: no");
    }

    #[test]
    fn a_fuzzed_log_loses_no_message() {
        let sample =
            "<k>:6:2: error\nerror: main.cl:8:2: no\nerror: h:1:1: no\0#line 1 \"h\"\na\n#line 7 \"main.cl\"\nb\nc";
        crate::model::fuzz::text(&[sample], |both| {
            let (log, text) = both.split_once('\0').unwrap_or((both, both));
            let (relocated, quoted) = (relocate(log, "<k>:", text), quote(log, text));
            for message in log.lines() {
                assert!(relocated.contains(message.splitn(3, ':').last().unwrap()) && quoted.contains(message));
            }
        });
    }
}
