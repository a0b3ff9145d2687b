//! Loops: unrolled where their words are known, else followed until another round would add nothing.

use sayso_shell::{Script, Word};

use super::flow::Done;
use super::interpreter::{Frame, Interpreter};
use super::state::List;
use super::value::{Stream, Value, single, splits};
use super::{DoubtKind, output};

/// Rounds of a loop that are followed with exact values, before what still changes is given up on.
const EXACT_ROUNDS: usize = 2;
const MAX_ROUNDS: usize = 12;

impl<'a> Interpreter<'a> {
    pub fn while_loop(&mut self, until: bool, condition: &Script<'a>, body: &Script<'a>) -> Done {
        let mut left = None;
        let done = self.repeat(|this| {
            let mut test = this.script(condition);
            let mut leaving = this.state_after_failure(&mut test);
            if until {
                std::mem::swap(&mut leaving, &mut this.state);
            }
            left = Some(leaving);
            let mut done = this.script(body);
            done.output = output::sequence(test.output, done.output);
            done
        });
        left.iter().for_each(|state| self.join(state));
        done
    }

    pub fn for_loop(&mut self, name: &str, words: Option<&[Word<'a>]>, body: &Script<'a>) -> Done {
        let lists = words.map(|words| self.lists_of(words));
        let lists = lists.unwrap_or_else(|| vec![List::clone(&self.state.arguments)]);
        self.either(lists, |this, list| {
            let mut printed = Stream::default();
            // A `break` keeps the later rounds from overwriting what it leaves.
            this.frames.push(Frame::default());
            for item in this.condensed(list.items) {
                let round = |this: &mut Self| {
                    this.assign(name, Value::from(single(&item)).tainted(&list.taint));
                    this.script(body)
                };
                let output = if splits(&item) { this.repeat(round).output } else { this.round(round) };
                printed = output::sequence(printed, output::or_nothing(output));
            }
            this.frames.pop().and_then(|frame| frame.escaped).iter().for_each(|state| this.join(state));
            printed.into()
        })
    }

    /// One round of a loop. A `break` counts as a `continue`, with the loop's end as one more way on.
    fn round(&mut self, body: impl FnOnce(&mut Self) -> Done) -> Stream {
        self.frames.push(Frame::default());
        let done = body(self);
        let output = self.settle(done);
        match self.frames.pop().and_then(|frame| frame.escaped) {
            Some(escaped) => {
                self.join(&escaped);
                output::unshaped(&output)
            }
            None => output,
        }
    }

    /// Any number of rounds: they are followed until one more would add nothing.
    pub fn repeat(&mut self, mut body: impl FnMut(&mut Self) -> Done) -> Done {
        for number in 1..=MAX_ROUNDS {
            let (before, known) = (self.state.clone(), (self.functions.len(), self.aliases.len()));
            let output = self.conditionally(|this| this.round(&mut body));
            self.state = self.joined(before.clone(), &self.state);
            let changed = self.state.widen(&before, number > EXACT_ROUNDS);
            if !changed && known == (self.functions.len(), self.aliases.len()) {
                return output::repeated(&output).into();
            }
        }
        self.doubt(DoubtKind::HiddenCode, "its loop can't be followed to the end");
        Stream::from(Value::text()).into()
    }
}
