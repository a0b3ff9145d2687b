//! Regex rules made for the user: from a call that no rule matched, and from a wildcard rule.

use sayso_guard::{Action, Answer, decide, plain_forms};
use sayso_policy::{Anchor, CommandPattern, Mode, Pattern, Specifier, Verdict, host_of, secrets};

use super::{Gap, Lack, Run, Site, analyze};
use crate::{Call, Session, host};

const CONVERTED_TOOLS: [&str; 8] = ["Bash", "Edit", "Glob", "Grep", "Read", "WebFetch", "WebSearch", "Write"];

/// What `suggestOnPassthrough` has to say about a call.
pub struct Suggestion {
    /// For the user to read, and to add if they want all of its kind.
    pub general: String,
    /// What a yes saves: this call and nothing more. Empty if it holds a secret or an unknown word.
    pub exact: Vec<String>,
}

fn escape(text: &str) -> String {
    let escaped = |c: char| ["\\^$.|?*+()[]{}".contains(c).then_some('\\'), Some(c)];
    text.chars().flat_map(escaped).flatten().collect()
}

fn domain_rule(host: &str) -> String {
    format!("WebFetch(^https?://{}(/|$))", escape(host))
}

/// For a call that the guard leaves to the host, if the host would prompt and the option is on.
pub fn suggest(session: &Session, call: &Call) -> Option<Suggestion> {
    let is_on = session.policy.regex_options().suggest_on_passthrough && call.tool != "PowerShell";
    if !is_on
        || !matches!(session.mode, Mode::Default | Mode::AcceptEdits)
        || host::decide(session, call).verdict != Verdict::Ask
    {
        return None;
    }
    let tool = &call.tool;
    let (general, exact) = match (call.command(), call.action().subject()) {
        (Some(command), _) => for_command(session, command)?,
        (None, Some(content)) => {
            let extension = call.field("file_path").and_then(|path| std::path::Path::new(path).extension());
            let general = match (extension, host_of(content).filter(|_| tool == "WebFetch")) {
                (Some(extension), _) => format!("{tool}(\\.{}$)", escape(&extension.to_string_lossy())),
                (None, Some(host)) => domain_rule(&host),
                (None, None) => tool.clone(),
            };
            let mut forms: Vec<String> =
                plain_forms(&session.context(), &call.action()).iter().map(|form| escape(form)).collect();
            forms.dedup();
            let is_all = call.field("file_path").is_some() || tool == "WebFetch" || call.input.len() == 1;
            (
                general,
                if is_all && forms.len() == 1 { vec![format!("{tool}(^{}$)", forms[0])] } else { Vec::new() },
            )
        }
        // A bare name would allow the tool with any other input too.
        (None, None) => (tool.clone(), Vec::new()),
    };
    let has_secret = secrets::contains(&call.to_string());
    Some(Suggestion { general, exact: if has_secret { Vec::new() } else { exact } })
}

fn for_command(session: &Session, command: &str) -> Option<(String, Vec<String>)> {
    let analysis = analyze(session, command);
    let context = session.context();
    let lacks_rule = |run: &&Run| {
        let is_lacking = |gap: &Gap| gap.why == Lack::NoRule && gap.part == run.text();
        run.site == Site::Call
            && matches!(decide(&context, &Action::bash(&run.text())), Answer::Silent(gap) if is_lacking(&gap))
    };
    let lacking: Vec<&Run> = analysis.runs.iter().filter(lacks_rule).collect();
    let is_wrapper = |run: &Run| {
        run.invocation.effects.iter().any(|effect| matches!(effect, sayso_programs::Effect::Runs(_)))
    };
    let named = lacking.iter().find(|run| !is_wrapper(run)).or(lacking.first())?;
    let is_word = |word: &&str| word.starts_with(char::is_alphabetic) && !word.contains(['/', '.', ' ']);
    let subcommand = named.argv.get(1).and_then(|word| word.literal()).filter(is_word);
    let words: Vec<String> = [named.argv[0].prefix()].into_iter().chain(subcommand).map(escape).collect();
    let is_spelled_out = analysis.doubts.is_empty()
        && lacking
            .iter()
            .all(|run| run.environment.is_empty() && run.argv.iter().all(|word| word.literal().is_some()));
    let exact =
        lacking.iter().filter(|_| is_spelled_out).map(|run| format!("Bash(^{}$)", escape(&run.text())));
    Some((format!("Bash(^{}\\b)", words.join("\\s+")), exact.collect()))
}

/// Whether `guardNativePermissions` is about this allow rule.
pub fn is_patterned(pattern: &Pattern) -> bool {
    pattern.content.is_some() && CONVERTED_TOOLS.contains(&pattern.tool.as_str())
}

/// A regex rule that allows no more than the wildcard rule, if there is one that says the same.
pub fn convert(session: &Session, pattern: &Pattern) -> Option<String> {
    match &pattern.specifier {
        Specifier::Command(CommandPattern::Exact(text)) => Some(format!("Bash(^{}$)", escape(text))),
        Specifier::Command(CommandPattern::Prefix(text)) => Some(format!("Bash(^{}( |$))", escape(text))),
        Specifier::Command(CommandPattern::Wildcard(pieces)) => {
            let pieces: Vec<String> = pieces.iter().map(|piece| escape(&piece.text)).collect();
            Some(format!("Bash(^{}$)", pieces.join(".*")))
        }
        Specifier::Domain(domain) => (!domain.0.contains('*')).then(|| domain_rule(&domain.0)),
        Specifier::Path(path) if !path.negated && matches!(pattern.tool.as_str(), "Read" | "Edit") => {
            let content = pattern.content.as_deref()?;
            let (name, end) = content.strip_suffix("/**").map_or((content, "$"), |folder| (folder, "/"));
            let start = match path.anchor {
                Anchor::Root => std::path::Path::new("/"),
                Anchor::Home => &session.places.home,
                Anchor::Source | Anchor::Current => &session.places.project,
            };
            let is_plain = !name.contains(['*', '?', '[', '{', '\\', '$']) && !name.contains("..");
            let absolute = sayso_policy::normalize(&start.join(name.trim_start_matches(['~', '/'])));
            let tools = if pattern.tool == "Edit" { "Edit|Write" } else { "Read" };
            is_plain.then(|| format!("{tools}(^{}{end})", escape(&absolute.to_string_lossy())))
        }
        _ => None,
    }
}
