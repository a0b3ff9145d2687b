//! The input is what a hook reads from standard input, taken as each agent's event in turn.

#![no_main]

use sayso_agents::{Event, Moment, OTHERS};
use sayso_engine::{Session, guard};
use sayso_fuzz::{DISK, POLICY};
use sayso_policy::Verdict;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for agent in OTHERS {
        let Ok(event) = Event::parse(bytes, Some(agent)) else { continue };
        if !event.moment.decides() {
            continue;
        }
        let mut session = Session::new(&POLICY, &*DISK).in_mode(event.mode());
        session.agent = agent;
        if let Some(folder) = &event.cwd {
            session = session.in_folder(folder);
        }
        let (_, weighed) = guard::weigh_parts(&session, &event.parts, true).expect("a call has a part");
        let verdict = weighed.ok().map(|decision| decision.verdict);
        let reply = event.reply(verdict.map(|verdict| (verdict, "why"))).unwrap_or_default().to_string();
        match verdict {
            Some(Verdict::Allow) if event.moment == Moment::BeforePrompt => assert_eq!(event.parts.len(), 1),
            Some(Verdict::Ask) if event.moment == Moment::BeforePrompt => assert_eq!(reply, "null"),
            Some(Verdict::Ask) if event.can_ask => assert!(reply.contains("\"ask\"")),
            Some(Verdict::Ask | Verdict::Deny) => assert!(reply.contains("\"deny\"")),
            Some(Verdict::Allow) | None => assert!(!reply.contains("allow")),
        }
    }
});
