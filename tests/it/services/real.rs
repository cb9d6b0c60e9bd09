//! A real HTTP server and a real Redis, on free loopback ports.

use std::net::{TcpListener, TcpStream};

use nix::sys::signal::Signal;

use crate::support::{Dir, runners, shop, wait_until};

const SERVER: &str = "const fs = require('fs');
fs.writeFileSync('pid', `${process.pid}`);
const server = require('http').createServer((request, response) => {
  response.end('hello', () => request.url === '/crash' && fs.readFileSync('crashed'));
});
setTimeout(() => server.listen(process.env.PORT, '127.0.0.1'), process.argv[2] ?? 0);
";

const GET: &str = "fetch(`http://127.0.0.1:${process.env.PORT}${process.argv[2]}`, { signal: AbortSignal.timeout(2000) })
  .then((response) => response.text())
  .then((text) => process.exit(text === 'hello' ? 0 : 1), () => process.exit(1));
";

fn listener() -> (TcpListener, u16) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    (listener, port)
}

fn web(suite: &str, keys: &str) -> Dir {
    let shop = shop();
    shop.file("server.js", SERVER).file("get.js", GET).serving(
        suite,
        &["web"],
        &format!("[[service]]\nname = 'web'\n{keys}\n"),
    );
    shop
}

fn redis(suite: &str, keys: &str) -> Dir {
    let (shop, bin) = (shop(), runners().join("redis/bin"));
    let bin = bin.display();
    shop.script("server", &format!(r#"exec '{bin}/redis-server' --bind 127.0.0.1 --port "$PORT" --save '' --pidfile "$PWD/own" "$@""#))
        .script("cli", &format!(r#"exec '{bin}/redis-cli' -e -h 127.0.0.1 -p "$PORT" "$@""#))
        .serving(suite, &["redis"], &format!("[[service]]\nname = 'redis'\nready = './cli ping'\n{keys}\n"));
    shop
}

#[test]
#[ignore = "needs node"]
fn a_slow_server_is_awaited_by_its_port_or_its_check() {
    for ready in ["", "ready = 'node get.js /'"] {
        let shop = web(
            "node get.js /",
            &format!("start = 'node server.js 700'\nport_env = 'PORT'\n{ready}"),
        );
        shop.regress(&["full"]).exits(0);
        assert!(!shop.lives("pid"));
    }
}

#[test]
#[ignore = "needs node"]
fn a_server_that_crashes_on_the_last_request_fails_the_run() {
    let shop = web(
        "node get.js /crash; true",
        "start = 'node server.js'\nport_env = 'PORT'",
    );
    let ran = shop.regress(&["full"]);
    ran.exits(1)
        .prints("  | regress: the service `web` died: `node server.js` exited with 1");
    assert!(ran.stdout.contains("ENOENT"), "{ran}");
}

#[test]
#[ignore = "needs node"]
fn a_taken_port_fails_the_run_and_its_owner_is_left_alone() {
    let (_stranger, port) = listener();
    let shop = web(
        "./say suite",
        &format!("start = 'node server.js'\nready = 'node get.js /'\n[env]\nPORT = {port}"),
    );
    let ran = shop.regress(&["full"]);
    assert!(ran.exits(1).stdout.contains("EADDRINUSE"), "{ran}");
    assert!(shop.logged().is_empty());
    TcpStream::connect(("127.0.0.1", port)).unwrap();
}

#[test]
#[ignore = "needs node"]
fn a_stranger_that_takes_the_chosen_port_does_not_pass_for_the_server() {
    let start = "echo $PORT > new; mv new port; ./await taken; exec node server.js";
    let suite = "./await pid; while kill -0 $(cat pid); do sleep 0.01; done";
    let shop = web(suite, &format!("start = '{start}'\nport_env = 'PORT'"));
    let call = shop.spawn(&["full"]);
    let port: u16 = shop.await_file("port").read("port").trim().parse().unwrap();
    let _stranger = TcpListener::bind(("127.0.0.1", port)).unwrap();
    shop.file("taken", "");
    let ran = call.wait();
    assert!(ran.exits(1).stdout.contains("EADDRINUSE"), "{ran}");
}

#[test]
#[ignore = "needs redis"]
fn redis_is_prepared_used_and_stopped_in_the_foreground_and_as_a_daemon() {
    for start in [
        "start = './server'",
        "start = './server --daemonize yes'\nstop = './cli shutdown'",
    ] {
        let keys = format!("{start}\nport_env = 'PORT'\nprepare = './cli set stock 7'");
        let shop = redis("cp own pid; ./say $(./cli get stock)", &keys);
        shop.regress(&["full"])
            .exits(0)
            .never_says("may still be running");
        assert_eq!(shop.logged(), ["7"]);
        assert!(!shop.lives("pid"));
    }
}

#[test]
#[ignore = "needs redis"]
fn redis_is_gone_after_ctrl_c() {
    let keys = "start = './server --daemonize yes'\nstop = './cli shutdown && ./say stopped'\nport_env = 'PORT'";
    let shop = redis("cp own pid; ./linger suite", keys);
    let call = shop.spawn(&["full"]);
    shop.await_file("suite");
    call.signal(Signal::SIGINT);
    call.wait().exits(130);
    assert_eq!(shop.logged(), ["stopped"]);
    assert!(!shop.lives("pid"));
}

#[test]
#[ignore = "needs redis"]
fn a_redis_that_is_already_up_is_left_alone() {
    let (_, port) = listener();
    let keys = format!(
        "start = './say start'\nprepare = './say prepare'\nstop = './say stop'\n[env]\nPORT = {port}"
    );
    let shop = redis("./say $(./cli ping)", &keys);
    let _own = shop.spawn_command(
        shop.program(shop.path.join("server"))
            .env("PORT", port.to_string()),
    );
    let is_up = || TcpStream::connect(("127.0.0.1", port)).is_ok();
    wait_until("Redis is up", is_up);
    shop.regress(&["full"])
        .exits(0)
        .says("`redis` is already up");
    assert_eq!(shop.logged(), ["PONG"]);
    assert!(is_up());
}
