//! The REST routes. A refusal is an ordinary answer, whose `status` says so.

use std::sync::Arc;

use axum::extract::State;
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Terminal;
use crate::terminal::NotRun;

type Shared = State<Arc<Terminal>>;

pub fn routes(terminal: Arc<Terminal>) -> Router {
    Router::new()
        .route("/health", get(health))
        .route("/cwd", get(current_folder))
        .route("/permissions", get(permissions))
        .route("/execute", post(execute))
        .route("/cd", post(change_folder))
        .with_state(terminal)
}

pub fn failure(why: &str) -> Value {
    json!({"status": "error", "error": why})
}

async fn health(State(terminal): Shared) -> Json<Value> {
    Json(json!({"status": "ok", "service": "sayso", "permission_mode": terminal.mode()}))
}

async fn current_folder(State(terminal): Shared) -> Json<Value> {
    Json(json!({"status": "success", "current_directory": terminal.folder().to_string_lossy()}))
}

async fn permissions(State(terminal): Shared) -> Json<Value> {
    let mut status = terminal.status(false);
    status["status"] = "success".into();
    Json(status)
}

#[derive(Deserialize)]
struct Execute {
    command: String,
    working_directory: Option<String>,
}

async fn execute(State(terminal): Shared, Json(request): Json<Execute>) -> Json<Value> {
    Json(match terminal.execute(&request.command, request.working_directory.as_deref()).await {
        Ok((finished, folder)) => json!({
            "status": "success",
            "stdout": finished.stdout,
            "stderr": finished.stderr,
            "exit_code": finished.exit_code,
            "return_code": finished.exit_code,
            "timed_out": finished.timed_out,
            "truncated": finished.truncated,
            "working_directory": folder.to_string_lossy(),
        }),
        Err(NotRun::NeedsApproval(answer)) => answer,
        Err(NotRun::Refused(why)) => failure(&why),
    })
}

#[derive(Deserialize)]
struct ChangeFolder {
    path: String,
}

async fn change_folder(State(terminal): Shared, Json(request): Json<ChangeFolder>) -> Json<Value> {
    let (status, message) = match terminal.change_folder(&request.path) {
        Ok(message) => ("success", message),
        Err(message) => ("error", message),
    };
    Json(
        json!({"status": status, "message": message, "current_directory": terminal.folder().to_string_lossy()}),
    )
}
