//! The one verdict on a task, for `init` and `learn` alike.

use sayso_programs::Class;

use super::TaskCall;
use crate::generalise::{Caution, names};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standing {
    Safe,
    /// Only a person can vouch for it, for this reason.
    Unsure(String),
    /// It gets no allow rule, however often it was approved.
    Harmful(Caution, String),
}

impl TaskCall {
    /// `None` if the task's body can't be found. A name never earns a rule, but it settles a body that could go
    /// either way against one.
    pub fn standing(&self) -> Option<Standing> {
        let judgement = self.judgement.as_ref()?;
        let (class, cause) = (judgement.class, &judgement.cause);
        let by_name = names::of_command(&self.name);
        // To allow a test or a build is to accept what the project's own code does in it.
        let own_code =
            judgement.own_code.as_ref().filter(|_| by_name.is_some() || !names::is_routine(&self.name));
        let unread = judgement.unread.as_ref().or(own_code).map(|part| format!("can't judge: {part}"));
        let seen = if class == Class::RunsAnything {
            format!("can't judge: {cause}")
        } else {
            format!("{class}: {cause}")
        };
        Some(match (Caution::of(class), by_name, unread) {
            (Some(why), ..) => Standing::Harmful(why, seen),
            (_, Some(why), Some(unread)) => Standing::Harmful(why, unread),
            (_, Some(why), _) if class == Class::Changes => Standing::Harmful(why, seen),
            (.., Some(unread)) => Standing::Unsure(unread),
            _ => Standing::Safe,
        })
    }
}
