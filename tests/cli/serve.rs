use std::fs;
use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::processes::{eventually, is_alive};
use crate::scratch::Scratch;

const CONFIG: &str = "../.config/host-terminal-mcp/config.yaml";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Client {
    server: Running,
    messages: Lines<BufReader<ChildStdout>>,
    /// What the person answers to each question.
    person: Value,
    questions: Vec<String>,
    last_id: u32,
}

impl Client {
    fn start(scratch: &Scratch, config: &str, capabilities: Value) -> Self {
        let mut command = scratch.write(CONFIG, config).command();
        command.arg("serve").env("PRIVATE", "x").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let messages = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut client =
            Self { server: Running(server), messages, person: Value::Null, questions: vec![], last_id: 0 };
        let me = json!({"name": "test", "version": "1"});
        let id = client.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": me}),
        );
        client.result(id);
        client.send(json!({"method": "notifications/initialized"}));
        client
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.0.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> u32 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    fn result(&mut self, id: u32) -> Value {
        loop {
            let mut message: Value = serde_json::from_str(&self.messages.next().unwrap().unwrap()).unwrap();
            if message["method"] == "elicitation/create" {
                self.questions.push(message["params"]["message"].as_str().unwrap().to_owned());
                self.send(json!({"id": message["id"], "result": self.person}));
            } else if message["id"] == id {
                return message["result"].take();
            }
        }
    }

    fn call(&mut self, name: &str, arguments: Value) -> String {
        let id = self.request("tools/call", json!({"name": name, "arguments": arguments}));
        self.result(id)["content"][0]["text"].as_str().unwrap().to_owned()
    }

    fn execute(&mut self, command: &str) -> String {
        self.call("execute_command", json!({"command": command}))
    }

    fn mode(&mut self) -> Value {
        serde_json::from_str::<Value>(&self.call("get_permission_status", json!({}))).unwrap()["permission_mode"].take()
    }
}

/// Runs the last line of an answer, as the person would.
fn paste(scratch: &Scratch, answer: &str) -> bool {
    let sayso = Path::new(env!("CARGO_BIN_EXE_sayso")).parent().unwrap();
    let mut shell = Command::new("/bin/bash");
    shell
        .args(["-c", answer.lines().last().unwrap()])
        .env_clear()
        .env("PATH", sayso)
        .env("HOME", &scratch.home);
    shell.output().unwrap().status.success()
}

#[test]
fn by_default_only_reads_run_and_every_part_counts() {
    let scratch = Scratch::new();
    let mut client = Client::start(scratch.write("note", "hello\n"), "", json!({}));
    client.call("change_directory", json!({"path": "project"}));
    assert!(client.execute("cat note | wc -c").starts_with("stdout:\n6\n"));
    assert!(client.execute("ls ; touch made").starts_with("Command not allowed"));
    assert!(!scratch.project.join("made").exists());
    assert!(
        client.call("change_directory", json!({"path": "../.."})).contains("outside the allowed directories")
    );
    assert!(client.call("get_current_directory", json!({})).ends_with("/project"));
}

#[test]
fn without_elicitation_the_person_approves_from_their_own_terminal() {
    let scratch = Scratch::new();
    let mut client = Client::start(&scratch, "permission_mode: ask", json!({}));
    let command = "touch 'it'\\''s made!'\ntouch too";
    let answer = client.call("approve_command", json!({"command": command, "approve": true}));
    assert!(client.execute(command).contains("needs_approval"));
    assert!(paste(&scratch, &answer), "{answer}");
    assert!(client.execute(command).contains("Exit code: 0"));
    assert!(scratch.home.join("it's made!").exists());
    assert!(client.execute("touch other").contains("needs_approval"));

    let loosening = client.call("set_permission_mode", json!({"mode": "allow_all"}));
    assert_eq!(client.mode(), "ask");
    assert!(paste(&scratch, &loosening));
    assert_eq!(client.mode(), "allow_all");

    drop(client);
    assert!(!paste(&scratch, &answer));
    assert!(
        Client::start(&scratch, "permission_mode: ask", json!({}))
            .execute(command)
            .contains("needs_approval")
    );
}

#[test]
fn only_a_ticked_form_approves() {
    let scratch = Scratch::new();
    let mut client = Client::start(&scratch, "permission_mode: ask", json!({"elicitation": {}}));
    for (action, ticked) in [("decline", true), ("cancel", true), ("accept", false), ("accept", true)] {
        assert!(client.execute("touch made").contains("needs_approval"));
        client.person = json!({"action": action, "content": {"approve": ticked}});
        client.call("approve_command", json!({"command": "touch made", "approve": true}));
    }
    assert!(client.questions.len() == 4 && client.questions[0].ends_with("\ntouch made"));
    assert!(client.execute("touch made").contains("Exit code: 0"));
    client.call("approve_command", json!({"command": "touch made", "approve": false}));
    assert!(client.execute("touch made").contains("needs_approval"));
}

#[test]
fn tightening_needs_nobody_but_saving_a_looser_mode_does() {
    let scratch = Scratch::new();
    let mut client =
        Client::start(&scratch, "# mine\npermission_mode: allowlist # safe\n", json!({"elicitation": {}}));
    client.person = json!({"action": "accept", "content": {"approve": true}});
    client.call("set_permission_mode", json!({"mode": "allow_all"}));
    client.call("set_permission_mode", json!({"mode": "ask"}));
    assert_eq!((client.mode(), client.questions.len()), (json!("ask"), 1));
    client.call("set_permission_mode", json!({"mode": "ask", "persist": true}));
    assert_eq!(client.questions.len(), 2);
    assert_eq!(scratch.read(CONFIG), "# mine\npermission_mode: ask # safe\n");
}

#[test]
fn a_command_gets_no_input_and_only_the_listed_environment() {
    let scratch = Scratch::new();
    let mut client = Client::start(
        scratch.write("show", "cat; echo \"[$PRIVATE]\""),
        "permission_mode: allow_all",
        json!({}),
    );
    assert!(client.execute("sh project/show").starts_with("stdout:\n[]\n"));
}

#[test]
fn long_output_keeps_both_ends() {
    let answer = Client::start(&Scratch::new(), "max_output_size: 14", json!({})).execute("seq 100000");
    assert!(answer.starts_with("stdout:\n1\n2\n3\n4\n[… 588881 bytes left out …]\n100000\n"), "{answer}");
}

#[test]
fn a_time_out_a_cancel_and_the_clients_leaving_each_kill_the_group() {
    for (ending, seconds) in [("time-out", 2), ("cancel", 600), ("leave", 600)] {
        let scratch = Scratch::new();
        scratch.write(
            "hang",
            "trap '' TERM; timeout 600 sleep 600 & echo $! > new; mv new project/pid; echo begun; wait",
        );
        let config = format!("permission_mode: allow_all\ntimeout_seconds: {seconds}");
        let mut client = Client::start(&scratch, &config, json!({}));
        let id = client.request(
            "tools/call",
            json!({"name": "execute_command", "arguments": {"command": "sh project/hang"}}),
        );
        eventually(|| scratch.project.join("pid").exists());
        match ending {
            "time-out" => {
                assert!(client.result(id).to_string().contains("timed out and was killed\\nstdout:\\nbegun"))
            }
            "cancel" => {
                assert!(client.execute("echo meanwhile").contains("meanwhile"));
                client.send(json!({"method": "notifications/cancelled", "params": {"requestId": id}}));
            }
            _ => drop(client.server.0.stdin.take()),
        }
        eventually(|| !is_alive(&scratch.read("pid")));
    }
}

#[test]
fn a_configuration_is_never_overwritten_or_silently_missing() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run(&["serve", "-c", "my.yaml"]).code, 2);
    assert_eq!(scratch.run(&["serve", "-c", "my.yaml", "--init-config"]).code, 0);
    assert_eq!(scratch.run(&["serve", "-c", "my.yaml"]).code, 0);
    assert_eq!(scratch.write("my.yaml", "# mine").run(&["serve", "-c", "my.yaml", "--init-config"]).code, 2);
    assert_eq!(scratch.read("my.yaml"), "# mine");
}

#[test]
fn http_wants_the_token_and_its_own_host_and_origin() {
    let scratch = Scratch::new();
    let mut server = Running(
        scratch.command().args(["serve", "--http", "--port", "0"]).stderr(Stdio::piped()).spawn().unwrap(),
    );
    let mut remarks = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = remarks.next().unwrap().split('/').nth(2).unwrap().to_owned();
    let token_file = remarks.next().unwrap().split_once(" is in ").unwrap().1.to_owned();
    assert!(address.starts_with("127.0.0.1:"));
    assert_eq!(fs::metadata(&token_file).unwrap().permissions().mode() & 0o777, 0o600);
    let bearer = format!("Authorization: Bearer {}", fs::read_to_string(&token_file).unwrap().trim());
    let post = |route: &str, headers: &[&str], body: Value| {
        let (mut stream, mut answer, body) =
            (TcpStream::connect(&address).unwrap(), String::new(), body.to_string());
        let fixed =
            format!("Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        let request = format!("POST {route} HTTP/1.1\r\n{}\r\n{fixed}\r\n\r\n{body}", headers.join("\r\n"));
        stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut answer)).unwrap();
        answer
    };
    let (host, echo) = (format!("Host: {address}"), json!({"command": "echo hi"}));
    for route in ["/execute", "/cd", "/mcp", "/health"] {
        for (headers, status) in [
            (&[&host as &str][..], "401"),
            (&[&host, "Authorization: Bearer "], "401"),
            (&["Host: rebound.example", &bearer], "403"),
            (&[&host, &bearer, "Origin: http://localhost:1"], "403"),
            (&[&host, &bearer, "Origin: null"], "403"),
        ] {
            assert_eq!(&post(route, headers, echo.clone())[9..12], status, "{route} {headers:?}");
        }
    }
    assert!(post("/execute", &[&host, &bearer], echo).contains(r#""status":"success","stdout":"hi\n""#));
    assert!(post("/cd", &[&host, &bearer], json!({"path": "/"})).contains(r#""status":"error""#));

    let entry = json!({"type": "http", "url": format!("http://{address}/mcp"), "headers": {"Authorization": &bearer[15..]}});
    scratch.write(".mcp.json", json!({"mcpServers": {"t": entry}}).to_string());
    let allowed = scratch.run(&["mcp", "--server", "t"]).json()["permissions"]["allow"].take();
    assert_eq!(allowed, json!(["mcp__t__get_current_directory", "mcp__t__get_permission_status"]));
}
