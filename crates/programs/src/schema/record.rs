//! One command's entry in its packed form: fields of plain text between control characters.

const FIELD: char = '\x1f';
const VARIANT: char = '\x1e';

/// Among the verified spellings, it stands for the entry without any option.
pub const ENTRY: &str = "entry";

/// An empty field is one that the entry does not state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Record<'a> {
    pub means: &'a str,
    pub style: &'a str,
    pub options: &'a str,
    pub global: &'a str,
    pub bsd: &'a str,
    pub exclude: &'a str,
    pub reader: &'a str,
    /// One a line.
    pub risks: &'a str,
    /// The entry's own statements, then each `when`.
    pub variants: &'a str,
    /// The spellings of options that are verified, and [`ENTRY`]. `*` stands for all.
    pub verified: &'a str,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Variant<'a> {
    pub condition: &'a str,
    pub class: &'a str,
    pub traits: &'a str,
    pub operands: &'a str,
    pub effects: &'a str,
    pub output: &'a str,
    pub implies: &'a str,
}

impl<'a> Record<'a> {
    pub fn encode(&self) -> String {
        let Self { means, style, options, global, bsd, exclude, reader, risks, verified, variants } = *self;
        [means, style, options, global, bsd, exclude, reader, risks, verified, variants]
            .join(&FIELD.to_string())
    }

    pub fn decode(text: &'a str) -> Self {
        let [means, style, options, global, bsd, exclude, reader, risks, verified, variants] = fields(text);
        Self { means, style, options, global, bsd, exclude, reader, risks, verified, variants }
    }

    pub fn variants(&self) -> impl Iterator<Item = Variant<'a>> + use<'a> {
        self.variants.split_terminator(VARIANT).map(|text| {
            let [condition, class, traits, operands, effects, output, implies] = fields(text);
            Variant { condition, class, traits, operands, effects, output, implies }
        })
    }

    pub fn verifies(&self, spelling: &str) -> bool {
        self.verified == "*" || self.verified.split(' ').any(|known| known == spelling)
    }

    /// What holds without a condition.
    pub fn base(&self) -> Variant<'a> {
        self.variants().next().unwrap_or_default()
    }
}

impl Variant<'_> {
    pub fn encode(&self) -> String {
        let Self { condition, class, traits, operands, effects, output, implies } = *self;
        let text = [condition, class, traits, operands, effects, output, implies].join(&FIELD.to_string());
        format!("{text}{VARIANT}")
    }
}

fn fields<const N: usize>(text: &str) -> [&str; N] {
    let mut fields = text.splitn(N, FIELD);
    std::array::from_fn(|_| fields.next().unwrap_or_default())
}
