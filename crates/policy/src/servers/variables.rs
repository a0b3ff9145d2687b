//! Variables in a server's definition.

/// `${NAME}` and `${NAME:-default}`. As in the host, a reference with no value stays as written.
pub fn expand_variables(
    text: &str,
    value_of: impl Fn(&str) -> Option<String>,
    unset: &mut Vec<String>,
) -> String {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((reference, after)) = after.split_once('}')
    {
        let (name, default) =
            reference.split_once(":-").map_or((reference, None), |(name, default)| (name, Some(default)));
        expanded += before;
        expanded += &value_of(name).or(default.map(str::to_owned)).unwrap_or_else(|| {
            unset.push(name.to_owned());
            format!("${{{reference}}}")
        });
        rest = after;
    }
    expanded + rest
}
