use sayso_shell::*;

fn first_words(source: &str) -> Vec<Word<'_>> {
    match parse(source).unwrap().items.remove(0).pipeline.commands.remove(0).kind {
        CommandKind::Simple { words, .. } => words,
        other => panic!("{other:?}"),
    }
}

fn unquoted(source: &str) -> Vec<String> {
    first_words(source).iter().map(|word| word.unquoted().unwrap().into_owned()).collect()
}

/// Whether `hidden` appears anywhere in the tree as a program that runs.
fn runs_hidden(source: &str) -> bool {
    format!("{:?}", parse(source).unwrap()).contains(r#"words: [Word { text: "hidden""#)
}

#[test]
fn quotes_and_escapes_are_removed() {
    assert_eq!(
        unquoted(r#"r''m \-f "a \"b\" \c" $'\x41\101\n' "" é\é"#),
        ["rm", "-f", r#"a "b" \c"#, "AA\n", "", "éé"]
    );
    assert_eq!(unquoted("r\\\nm \\\n a#b # comment"), ["rm", "a#b"]);
}

#[test]
fn substitutions_are_found_wherever_they_run() {
    for source in [
        "a $(hidden)",
        "a \"`hidden`\"",
        "a `b \\`hidden\\``",
        "a ${x:-$(hidden)}",
        "a ${x:-<(hidden)}",
        "a \"${x:-'$(hidden)'}\"",
        "a ${x[$(hidden)]}",
        "a $(( '$(hidden)' ))",
        "a $((hidden) )",
        "a $[$(hidden)]",
        "a $(case x in x) hidden;; esac)",
        "a <<E\n'$(hidden)'\nE",
        "a <<E\nE\\\n\nhidden",
        "a <<-'E'; b <<F\n\tE\nF\nhidden",
        "x[$(hidden)]=1",
        "x=(a $(hidden))",
        "declare x=($(hidden))",
        "[[ a =~ (b| $(hidden)) ]]",
        "[[ -e <(hidden) ]]",
        "for ((i=$(hidden);;)); do :; done",
        "f() (hidden)",
        "function f { hidden; }",
        "coproc name { hidden; }",
        "time -p ! hidden",
        "a >(hidden)",
        "a # comment \\\nhidden",
    ] {
        assert!(runs_hidden(source), "{source}");
    }
}

#[test]
fn text_is_not_code() {
    for source in [
        "a '$(hidden)'",
        "a \"\\$(hidden)\"",
        "a <<'E'\n$(hidden)\nE",
        "a <<E\n E\nhidden\nE",
        "a \"$(b <<'E'\ndon't ) hidden\nE\n)\"",
        "a # ; hidden",
        "a \"<(b)\" hidden",
    ] {
        assert!(!runs_hidden(source), "{source}");
    }
}

#[test]
fn broken_and_ambiguous_text_is_refused() {
    for source in [
        "a 'b",
        "a \"b",
        "a $(b",
        "a &&",
        "| a",
        "a;;",
        "(a",
        "a)",
        "if a; then fi",
        "{ a }",
        "a > ",
        "a *(e:b:)",
        "a $\\\n(b)",
        "a &\\\n>b c",
        "X\\\n=1 a",
        "a ${ b; }",
        "a[ #]; b",
        "a $(b <<E)\nE",
        "a\0",
    ] {
        assert!(parse(source).is_err(), "{source}");
    }
}

#[test]
fn limits_refuse_before_the_stack_or_the_clock_runs_out() {
    for opening in ["(", "$(", "${a:-", "$((", "{ ", "\"$(", "a[$(", "if ", "$[", "a=("] {
        assert!(parse(&opening.repeat(100_000)).is_err(), "{opening}");
    }
    let retried = format!("{}a{}", "$((".repeat(30), ") )".repeat(30));
    assert_eq!(parse(&retried).unwrap_err().problem, Problem::TooDeep);
    assert_eq!(parse(&"a".repeat(MAX_BYTES + 1)).unwrap_err().problem, Problem::TooLong);
    for piece in ["a ", "$a"] {
        assert_eq!(parse(&piece.repeat(200_001)).unwrap_err().problem, Problem::TooManyWords);
    }
}

#[test]
fn what_zsh_reads_otherwise_is_marked() {
    for source in ["a $x[1]", "a $x:h", "a $~x", "a =ls", "a >!b", "a 10>b", "a $(b <<E\nE)"] {
        assert!(parse(source).unwrap().bash_only, "{source}");
    }
    assert!(!parse("a \"$x:/b\" ${x}[1] 2>&1 [ a == b ]").unwrap().bash_only);
}

#[test]
fn commands_keep_their_text() {
    let script = parse("a  b >c | f() { d; }  # e\n").unwrap();
    let pipeline = &script.items[0].pipeline;
    assert_eq!(pipeline.text, "a  b >c | f() { d; }");
    assert_eq!(pipeline.commands[0].text, "a  b >c");
}

#[test]
fn braces_expand_as_in_bash() {
    let expand = |source| -> Vec<String> {
        let words = expand_braces(&first_words(source)[1]).unwrap().unwrap_or_default();
        words.iter().map(|word| word.unquoted().unwrap().into_owned()).collect()
    };
    assert_eq!(expand("a -{r,f}"), ["-r", "-f"]);
    assert_eq!(expand("a {a,{b,'c,d'}}{1..2}"), ["a1", "a2", "b1", "b2", "c,d1", "c,d2"]);
    assert_eq!(expand("a {10..08}"), ["10", "09", "08"]);
    assert_eq!(expand("a {a},b}"), ["a}", "b"]);
    assert!(expand("a HEAD@{1}").is_empty() && expand("a {}").is_empty());
    assert_eq!(expand_braces(&first_words("a {1..99999999}")[1]), Err(TooManyWords));
}
