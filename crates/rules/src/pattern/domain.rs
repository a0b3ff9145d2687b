//! The specifier of a `WebFetch` rule.

use super::stars_match;

/// What follows `domain:`, in lower case and punycode, without a final dot.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DomainPattern(pub String);

impl DomainPattern {
    pub fn parse(content: &str) -> Option<Self> {
        let domain = content.strip_prefix("domain:")?.trim_end_matches('.');
        let encoded = (!domain.is_ascii()).then(|| url::Host::parse(domain).ok()).flatten();
        Some(Self(encoded.map_or_else(|| domain.to_lowercase(), |host| host.to_string())))
    }

    /// `host` as [`host_of`] gives it.
    pub fn matches(&self, host: &str) -> bool {
        if self.0 == "*" {
            return true;
        }
        let any_depth = self.0.strip_prefix("*.");
        let mut labels = host.rsplit('.');
        let mut wanted = any_depth.unwrap_or(&self.0).rsplit('.');
        wanted.all(|wanted| labels.next().is_some_and(|label| stars_match(wanted, label)))
            && labels.next().is_some() == any_depth.is_some()
    }
}

/// The host name that a URL leads to, without a final dot.
pub fn host_of(url: &str) -> Option<String> {
    Some(url::Url::parse(url).ok()?.host_str()?.trim_end_matches('.').to_lowercase())
}
