//! Library calls that talk to a host.

use super::Evaluator;
use super::value::{Arguments, Handle, Value};
use crate::analysis::programs::network::Request;

const BODY_OPTIONS: &[&str] = &["data", "json", "body", "content", "files", "form"];
const OTHER_OPTIONS: &[&str] = &[
    "headers", "auth", "method", "timeout", "params", "url", "host", "hostname", "verify",
];

impl Evaluator<'_, '_, '_> {
    pub(super) fn connect(&mut self, scheme: &str, arguments: Arguments) -> Value {
        let mut parts = self.words(arguments.plain());
        // The host and the port may come in either order.
        parts.sort_by_key(|part| part.parse::<u16>().is_ok());
        self.send(
            Request::default(),
            format!("{scheme}://{}", parts.join(":")),
        )
    }

    pub(super) fn request(&mut self, usual_method: &str, arguments: Arguments) -> Value {
        let mut request = Request::default();
        let url = arguments
            .get(0, &["url", "hostname", "host"])
            .cloned()
            .unwrap_or_default();
        let mut address = match &url {
            Value::Handle(handle) => match &**handle {
                Handle::Connection { address, .. } if arguments.get(1, &["data"]).is_some() => {
                    address.clone()
                }
                _ => return url,
            },
            _ => {
                let path = arguments.option(&["path"]).and_then(Value::as_str);
                self.text(&url) + path.unwrap_or_default()
            }
        };
        if let Some(parameters) = arguments.option(&["params"]) {
            address = format!("{address}?{}", self.text(parameters));
        }
        if let Some(Value::Map(headers)) = arguments.option(&["headers"]) {
            request.headers = headers
                .iter()
                .map(|(name, value)| format!("{name}: {}", self.text(value)))
                .collect();
        }
        request.login = self.words(arguments.option(&["auth"])).join(":");

        if let Some(body) = arguments.0.get(1)
            && !is_options(body)
            && (usual_method != "GET" || !body.is_collection())
        {
            request.add(&self.text(body));
        }
        for &name in BODY_OPTIONS {
            if let Some(body) = arguments.option(&[name]) {
                request.add(&self.text(body));
            }
        }
        let asked = arguments.option(&["method"]).and_then(Value::known);
        request.choose_method(asked.or(Some(usual_method).filter(|method| *method != "GET")));
        self.send(request, address)
    }

    fn send(&mut self, request: Request, address: String) -> Value {
        let reply = request.send(self.run, &address, "https");
        Value::handle(Handle::Connection {
            method: request.method,
            address,
            reply,
        })
    }

    pub(super) fn send_more(&mut self, method: &str, address: &str, body: String) -> Value {
        self.send(
            Request {
                method: method.to_owned(),
                body,
                ..Request::default()
            },
            address.to_owned(),
        )
    }
}

/// Whether the argument after a URL is a callback or a map of options, and so no body.
fn is_options(value: &Value) -> bool {
    let mut names = BODY_OPTIONS.iter().chain(OTHER_OPTIONS);
    matches!(value, Value::Function(_)) || names.any(|name| value.entry(name).is_some())
}
