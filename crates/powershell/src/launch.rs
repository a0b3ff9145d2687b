//! The command line that starts PowerShell itself.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Where its code comes from. A number is the place of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeOrigin {
    /// This word and all after it, with blanks between them.
    Words(usize),
    /// For [`decode_command`].
    Encoded(usize),
    /// A script, with its arguments after it.
    File(usize),
    Input,
    /// It prints its version or its help.
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Launch {
    pub source: CodeOrigin,
    /// The place of the word with the folder that it starts in.
    pub folder: Option<usize>,
}

/// Each option that takes a value: its name, its shortest start, and its other name.
#[rustfmt::skip]
const VALUED: [(&str, &str, &str); 11] = [
    ("configurationfile", "configurationfile", ""), ("configurationname", "config", ""),
    ("custompipename", "cus", ""), ("encodedarguments", "encodeda", "ea"), ("executionpolicy", "ex", "ep"),
    ("inputformat", "inp", "if"), ("outputformat", "o", "of"), ("psconsolefile", "psc", ""),
    ("settingsfile", "settings", ""), ("windowstyle", "w", ""), ("workingdirectory", "wo", "wd"),
];

impl Launch {
    /// Reads the words after the program's name. `pwsh` takes a plain word for a file, and Windows
    /// PowerShell (`is_classic`) for code.
    pub fn read(words: &[&str], is_classic: bool) -> Self {
        let (mut at, mut folder, mut encoded) = (0, None, None);
        let source = loop {
            let Some(word) = words.get(at).map(|word| word.to_lowercase()) else {
                break encoded.unwrap_or(CodeOrigin::Input);
            };
            let name = word.trim_start_matches(['-', '/', '\u{2013}', '\u{2014}', '\u{2015}']);
            let is = |(long, shortest, other): (&str, &str, &str)| {
                name == other || (long.starts_with(name) && name.starts_with(shortest))
            };
            let reads_input = words.get(at + 1) == Some(&"-");
            if word == "-" {
                break CodeOrigin::Input;
            } else if name.is_empty() || name == word || name.contains(['/', '.', ' ']) {
                break if is_classic { CodeOrigin::Words(at) } else { CodeOrigin::File(at) };
            } else if is(("command", "c", "cwa")) || name == "commandwithargs" {
                break if reads_input { CodeOrigin::Input } else { CodeOrigin::Words(at + 1) };
            } else if is(("file", "f", "")) {
                break if reads_input { CodeOrigin::Input } else { CodeOrigin::File(at + 1) };
            } else if is(("help", "h", "?")) || (is(("version", "v", "")) && !is_classic) {
                break CodeOrigin::Nothing;
            } else if is(("encodedcommand", "e", "ec")) {
                at += 1;
                encoded = Some(CodeOrigin::Encoded(at));
            } else if VALUED.into_iter().any(is) || is(("version", "v", "")) {
                at += 1;
                folder = is(("workingdirectory", "wo", "wd")).then_some(at).or(folder);
            }
            at += 1;
        };
        Self { source: encoded.unwrap_or(source), folder }
    }
}

/// The code in `-EncodedCommand`: UTF-16 in Base64.
pub fn decode_command(word: &str) -> Option<String> {
    let bytes = STANDARD.decode(word.split_whitespace().collect::<String>()).ok()?;
    let (pairs, []) = bytes.as_chunks() else { return None };
    String::from_utf16(&pairs.iter().map(|&pair| u16::from_le_bytes(pair)).collect::<Vec<_>>()).ok()
}
