//! The terminal's tools, as MCP offers them.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::json;

use crate::config::Mode;
use crate::consent::{self, Consent};
use crate::execute::Finished;
use crate::grants::Grant;
use crate::terminal::NotRun;
use crate::{Error, Terminal};

const PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

/// Serves one client on stdin and stdout, until it leaves or a signal arrives.
pub fn serve_stdio(terminal: Terminal) -> Result<(), Error> {
    let serve = async {
        match Tools(Arc::new(terminal)).serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| Error::Other(error.to_string())),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(Error::Other(error.to_string())),
        }
    };
    sayso_process::run_until_signalled(serve)?.unwrap_or(Ok(()))
}

pub(crate) struct Tools(pub Arc<Terminal>);

#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case")]
enum ToolUse {
    ExecuteCommand { command: String, working_directory: Option<String> },
    ChangeDirectory { path: String },
    GetCurrentDirectory {},
    ApproveCommand { command: String, approve: bool },
    GetPermissionStatus { show_all_allowed: Option<bool> },
    SetPermissionMode { mode: Mode, persist: Option<bool> },
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sayso", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = serde_json::from_str(include_str!("tools.json")).expect("tools.json is valid");
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let answer = context.ct.run_until_cancelled(self.answer(&request, &context)).await;
        Ok(answer.unwrap_or_else(|| text(Err("Cancelled".to_owned()))))
    }
}

impl Tools {
    async fn answer(
        &self,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResponse {
        let Self(terminal) = self;
        let call = json!({"name": request.name, "arguments": request.arguments.clone().unwrap_or_default()});
        match serde_json::from_value(call) {
            Err(error) => text(Err(format!("Invalid call: {error}"))),
            Ok(ToolUse::ExecuteCommand { command, working_directory }) => tokio::select! {
                ran = terminal.execute(&command, working_directory.as_deref()) => text(match ran {
                    Ok((finished, folder)) => describe(&finished, &folder),
                    Err(NotRun::NeedsApproval(answer)) => Ok(format!("{answer:#}")),
                    Err(NotRun::Refused(why)) => Err(why),
                }),
                never = report_progress(context) => never,
            },
            Ok(ToolUse::ChangeDirectory { path }) => text(terminal.change_folder(&path)),
            Ok(ToolUse::GetCurrentDirectory {}) => {
                text(Ok(format!("Current directory: {}", terminal.folder().display())))
            }
            Ok(ToolUse::GetPermissionStatus { show_all_allowed }) => {
                text(Ok(format!("{:#}", terminal.status(show_all_allowed == Some(true)))))
            }
            Ok(ToolUse::ApproveCommand { command, approve: false }) => {
                terminal.withdraw(command.trim());
                text(Ok(format!("Command denied: {command}")))
            }
            Ok(ToolUse::ApproveCommand { command, approve: true }) => {
                self.grant(Grant::Command(command.trim().to_owned()), request, context).await
            }
            Ok(ToolUse::SetPermissionMode { mode, persist }) => {
                self.grant(Grant::Mode { mode, persist: persist == Some(true) }, request, context).await
            }
        }
    }

    async fn grant(
        &self,
        grant: Grant,
        request: &CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> CallToolResponse {
        let Self(terminal) = self;
        let consent = match terminal.needs_person(&grant) {
            Ok(true) => consent::ask(&grant, request, context).await,
            Ok(false) => Consent::Given,
            Err(why) => return text(Err(why)),
        };
        match consent {
            Consent::Given => text(terminal.apply(grant).map_err(|error| error.to_string())),
            Consent::Refused => text(Err("The user said no. Nothing was changed.".to_owned())),
            Consent::Pending(question) => CallToolResponse::InputRequired(question),
            Consent::Unanswered => text(Err(format!(
                "Only the user can agree to this, and no answer came through this client. \
                 They can run this in their own terminal:\n{}",
                terminal.command_for(&grant)
            ))),
        }
    }
}

/// Tells a client that asked for progress how long the command has run. It never finishes.
async fn report_progress<Never>(context: &RequestContext<RoleServer>) -> Never {
    if let Some(token) = context.meta.get_progress_token() {
        for ticks in 1.. {
            tokio::time::sleep(PROGRESS_INTERVAL).await;
            let elapsed = (PROGRESS_INTERVAL * ticks).as_secs_f64();
            let progress = ProgressNotificationParam::new(token.clone(), elapsed)
                .with_message(format!("Running for {elapsed} s"));
            if context.peer.notify_progress(progress).await.is_err() {
                break;
            }
        }
    }
    std::future::pending().await
}

fn describe(finished: &Finished, folder: &Path) -> Result<String, String> {
    let Finished { stdout, stderr, exit_code, timed_out, truncated } = finished;
    let parts = [
        timed_out.then(|| "Command timed out and was killed".to_owned()),
        (!stdout.is_empty()).then(|| format!("stdout:\n{stdout}")),
        (!stderr.is_empty()).then(|| format!("stderr:\n{stderr}")),
        truncated.then(|| "Output was truncated in the middle".to_owned()),
        Some(format!("\nExit code: {exit_code}\nWorking directory: {}", folder.display())),
    ];
    let description = parts.into_iter().flatten().collect::<Vec<_>>().join("\n");
    if *exit_code == 0 { Ok(description) } else { Err(description) }
}

fn text(outcome: Result<String, String>) -> CallToolResponse {
    match outcome {
        Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]).into(),
        Err(text) => CallToolResult::error(vec![ContentBlock::text(text)]).into(),
    }
}
