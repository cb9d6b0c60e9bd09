//! Mistakes in `services` and `[[service]]`.

use crate::support::shop;

#[test]
fn a_mistake_stops_the_call_with_its_line() {
    const WEB: &str = "[[service]]\nname = 'web'\nstart = 'true'\nport_env = 'PORT'\n";
    let api = WEB.replace("web", "api");
    for (text, message) in [
        (
            format!("services = ['wbe']\n{WEB}"),
            "2: unknown service `wbe`",
        ),
        ("services = 'web'".into(), "2: `services` must be a list"),
        (
            format!("{WEB}{WEB}"),
            "6: the service `web` is defined twice",
        ),
        (
            format!("{WEB}redy = 'x'"),
            "6: unknown key `redy`. Did you mean `ready`?",
        ),
        (
            format!("{WEB}timeout = 'soon'"),
            "6: `timeout`: `soon` is not a duration",
        ),
        (
            WEB.replace("name = 'web'", ""),
            "2: a service has no `name`",
        ),
        (
            WEB.replace("start = 'true'", ""),
            "2: the service `web` has no `start`",
        ),
        (
            WEB.replace("port_env = 'PORT'", ""),
            "2: the service `web` has neither `ready` nor `port_env`",
        ),
        (
            WEB.replace("PORT", "$PORT"),
            "5: `port_env`: `$PORT` is not a variable name",
        ),
        (
            WEB.replace("[[service]]", "[service]"),
            "2: `service` must be a list of tables",
        ),
        (
            format!("services = ['web', 'api']\n{WEB}{api}"),
            "2: the services `web` and `api` both pass their port in `PORT`",
        ),
    ] {
        let shop = shop();
        shop.file("regress.toml", format!("command = 'true'\n{text}\n"));
        shop.regress(&["full"])
            .exits(2)
            .says(&format!("regress.toml:{message}"));
    }
}
