//! What one pass over a pattern's text proves: words that a match must hold, and a bound on its cost.

/// Only for patterns of everyday syntax; any other is compiled and run with a deadline.
#[derive(Debug, Default)]
pub(super) struct Outline {
    /// For each top-level alternative, texts that it can't match without.
    alternatives: Vec<Vec<String>>,
    ignores_case: bool,
    /// Quantifiers without a small limit, the search for a start among them.
    loops: i32,
    /// Each `?` and `|` can double the work.
    choices: i32,
    /// A repeated group can backtrack exponentially.
    repeats_group: bool,
    length: usize,
}

impl Outline {
    pub fn of(pattern: &str, flags: &str) -> Option<Self> {
        if !flags.chars().all(|flag| "dgimsuy".contains(flag)) {
            return None;
        }
        let mut outline =
            Self { ignores_case: flags.contains('i'), length: pattern.len(), ..Self::default() };
        let (mut words, mut word) = (Vec::new(), String::new());
        let (mut depth, mut after_group) = (0_usize, false);
        let mut rest = pattern.chars();
        while let Some(character) = rest.next() {
            let mut literal = None;
            match character {
                '\\' => match rest.next()? {
                    'b' | 'B' | 'd' | 'D' | 's' | 'S' | 'w' | 'W' | 'n' | 'r' | 't' => {}
                    escaped if escaped.is_ascii_punctuation() => literal = Some(escaped),
                    _ => return None,
                },
                '[' => loop {
                    match rest.next()? {
                        '\\' => drop(rest.next()),
                        ']' => break,
                        _ => {}
                    }
                },
                '(' => {
                    depth += 1;
                    if let Some(kind) = rest.as_str().strip_prefix('?') {
                        rest = [":", "=", "!", "<=", "<!"]
                            .iter()
                            .find_map(|mark| kind.strip_prefix(mark))?
                            .chars();
                    }
                }
                ')' => depth = depth.checked_sub(1)?,
                '*' | '+' | '?' | '{' => {
                    if character == '{' {
                        let (counts, after) = rest.as_str().split_once('}')?;
                        counts.bytes().all(|byte| byte.is_ascii_digit() || byte == b',').then_some(())?;
                        rest = after.chars();
                    }
                    if character != '+' {
                        word.pop();
                    }
                    outline.choices += i32::from(character == '?');
                    outline.loops += i32::from(character != '?');
                    outline.repeats_group |= after_group && character != '?';
                }
                '|' => outline.choices += 1,
                '.' | '^' | '$' => {}
                other => literal = Some(other),
            }
            after_group = character == ')';
            match literal.filter(|literal| depth == 0 && literal.is_ascii()) {
                Some(literal) => {
                    word.push(if outline.ignores_case { literal.to_ascii_lowercase() } else { literal })
                }
                None => words.extend((!word.is_empty()).then(|| std::mem::take(&mut word))),
            }
            if character == '|' && depth == 0 {
                outline.alternatives.push(std::mem::take(&mut words));
            }
        }
        let is_anchored = pattern.starts_with('^') && outline.alternatives.is_empty() && !flags.contains('m');
        outline.loops += i32::from(!is_anchored);
        words.push(word);
        outline.alternatives.push(words);
        (depth == 0).then_some(outline)
    }

    pub fn rules_out(&self, text: &str) -> bool {
        let lacks_words =
            |text: &str| !self.alternatives.iter().any(|words| words.iter().all(|word| text.contains(word)));
        // Some letters outside ASCII are the same as one inside, to a pattern that ignores case.
        if self.ignores_case {
            text.is_ascii() && lacks_words(&text.to_ascii_lowercase())
        } else {
            lacks_words(text)
        }
    }

    pub fn most_steps(&self, text_length: usize) -> f64 {
        if self.repeats_group {
            return f64::INFINITY;
        }
        (text_length as f64 + 1.0).powi(self.loops) * 2_f64.powi(self.choices) * self.length as f64
    }
}
