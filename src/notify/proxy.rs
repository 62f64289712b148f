//! Which proxy the environment names for an address, by curl's rules.

use hyper_util::client::proxy::matcher::Matcher;
use ureq::{Proxy, http::Uri};

fn variable(names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| std::env::var(name).ok().filter(|value| !value.is_empty()))
}

/// An error names no address, since a proxy's can hold a password.
pub fn for_uri(uri: &Uri) -> Result<Option<Proxy>, String> {
    // `HTTP_PROXY` is not read, since a CGI request can set it.
    let own: &[_] = if uri.scheme_str() == Some("https") {
        &["https_proxy", "HTTPS_PROXY"]
    } else {
        &["http_proxy"]
    };
    let Some(address) = variable(own).or_else(|| variable(&["all_proxy", "ALL_PROXY"])) else {
        return Ok(None);
    };
    let exceptions = variable(&["no_proxy", "NO_PROXY"]).unwrap_or_default();
    if exceptions.trim() == "*"
        || Matcher::builder()
            .all("http://proxy")
            .no(exceptions)
            .build_lossy()
            .intercept(uri)
            .is_none()
    {
        return Ok(None);
    }
    Proxy::new(&address)
        .map(Some)
        .map_err(|_| "the proxy that the environment names is no valid address".into())
}
