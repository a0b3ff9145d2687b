//! The keys of a file as they are written, repeated and unknown ones too.

use std::ops::Range;

use jsonc_parser::ast::Value;

use super::SettingsFile;
use crate::json::{self, Document};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub name: String,
    /// The name with its quotes.
    pub key: Range<usize>,
    pub value: Range<usize>,
    /// The value's strings, if it is a list.
    pub texts: Vec<String>,
    /// The entries of that list which are no strings.
    pub other_entries: Vec<Range<usize>>,
    /// The value's keys, if it is an object.
    pub members: Vec<Member>,
}

impl SettingsFile {
    /// The top-level keys. Parsed anew on each call.
    pub fn outline(&self) -> Vec<Member> {
        let document = Document::parse(&self.text);
        document.root.as_ref().map(|root| members(root, &document)).unwrap_or_default()
    }
}

fn members(value: &Value, document: &Document) -> Vec<Member> {
    let properties = value.as_object().into_iter().flat_map(|object| &object.properties);
    properties
        .map(|property| Member {
            name: property.name.as_str().to_owned(),
            key: document.span(&property.name),
            value: document.span(&property.value),
            texts: json::elements(&property.value).iter().filter_map(json::text).map(str::to_owned).collect(),
            other_entries: (json::elements(&property.value).iter())
                .filter(|entry| json::text(entry).is_none())
                .map(|entry| document.span(entry))
                .collect(),
            members: members(&property.value, document),
        })
        .collect()
}
