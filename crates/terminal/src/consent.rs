//! Asking the person behind the client, through MCP elicitation.

use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction, InputRequest,
    InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use serde_json::json;

use crate::config::Mode;
use crate::grants::{self, Grant};

const FIELD: &str = "approve";

pub enum Consent {
    Given,
    Refused,
    /// The client can't ask, or its dialog was dismissed.
    Unanswered,
    /// From protocol 2026-07-28 on, the question is the call's result, and the client calls again with the answer.
    Pending(InputRequiredResult),
}

pub async fn ask(
    grant: &Grant,
    call: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Consent {
    let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    if !elicitation.is_some_and(|elicitation| elicitation.supports_form()) {
        return Consent::Unanswered;
    }
    let question = question(grant);
    let answer = if context.protocol_version().is_none_or(|version| version < ProtocolVersion::V_2026_07_28) {
        context.peer.create_elicitation(form(question)).await.ok()
    } else if call.request_state.as_ref() == Some(&question) {
        let answer = call.input_responses.as_ref().and_then(|answers| answers.get(FIELD));
        answer.and_then(|answer| serde_json::from_value(answer.clone()).ok())
    } else {
        let request = InputRequest::Elicitation(ElicitRequest::new(form(question.clone())));
        return Consent::Pending(InputRequiredResult::new(
            Some([(FIELD.to_owned(), request)].into()),
            Some(question),
        ));
    };
    match answer {
        Some(ElicitResult { action: ElicitationAction::Accept, content: Some(fields), .. })
            if fields[FIELD] == true =>
        {
            Consent::Given
        }
        Some(ElicitResult { action: ElicitationAction::Accept | ElicitationAction::Decline, .. }) => {
            Consent::Refused
        }
        _ => Consent::Unanswered,
    }
}

fn question(grant: &Grant) -> String {
    match grant {
        Grant::Command(command) => {
            let shown = if grants::is_plain(command) { command.clone() } else { grants::quoted(command) };
            format!("Allow this command, in any allowed folder, until the server ends?\n\n{shown}")
        }
        Grant::Mode { mode, persist } => {
            let meaning = match mode {
                Mode::Allowlist => "Only listed commands will run.",
                Mode::Ask => "You will be asked about commands that are not listed.",
                Mode::AllowAll => "Every command that is not blocked will run without a question.",
            };
            let lasting =
                if *persist { "from now on, in its configuration file" } else { "until the server ends" };
            format!("Set the terminal's mode to {mode} {lasting}? {meaning}")
        }
    }
}

/// A field must be ticked, so a client that accepts every form as it stands approves nothing.
fn form(message: String) -> ElicitRequestParams {
    let schema = json!({
        "type": "object",
        "properties": {FIELD: {"type": "boolean", "title": "Approve", "default": false}},
        "required": [FIELD],
    });
    let requested_schema = serde_json::from_value(schema).expect("the schema is valid");
    ElicitRequestParams::FormElicitationParams { meta: None, message, requested_schema }
}
