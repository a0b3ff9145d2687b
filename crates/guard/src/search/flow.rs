//! Control flow: lists, pipelines and branches.

use std::rc::Rc;

use sayso_programs::Class;
use sayso_shell::{Arg, CaseArm, Command, CommandKind, Connector, Item, Pipeline, Script, Word};

use super::interpreter::Interpreter;
use super::state::State;
use super::value::{Stream, Value};
use super::{Run, Site, output};

/// How a command ended. The interpreter's own state is that after success.
#[derive(Default)]
pub struct Done {
    /// The state after failure, where that differs.
    pub failed: Option<State>,
    pub output: Stream,
}

impl From<Stream> for Done {
    fn from(output: Stream) -> Self {
        Self { failed: None, output }
    }
}

impl<'a> Interpreter<'a> {
    /// Goes on whether the command succeeded or not.
    pub fn settle(&mut self, done: Done) -> Stream {
        if let Some(failed) = &done.failed {
            self.join(failed);
        }
        done.output
    }

    pub fn state_after_failure(&self, done: &mut Done) -> State {
        done.failed.take().unwrap_or_else(|| self.state.clone())
    }

    /// Follows each way from the present state, and joins where they end.
    pub fn either<T>(
        &mut self,
        ways: impl IntoIterator<Item = T>,
        mut follow: impl FnMut(&mut Self, T) -> Done,
    ) -> Done {
        let start = self.state.clone();
        let mut ways = ways.into_iter();
        let Some(first) = ways.next() else { return Done::default() };
        let mut all = follow(self, first);
        for way in ways {
            let failed = self.state_after_failure(&mut all);
            let succeeded = std::mem::replace(&mut self.state, start.clone());
            let mut done = follow(self, way);
            all.failed = Some(self.joined(failed, &self.state_after_failure(&mut done)));
            all.output = output::either(all.output, &done.output);
            self.join(&succeeded);
        }
        all
    }

    pub fn script(&mut self, script: &Script<'a>) -> Done {
        let mut last = Done::default();
        let ends_chain = |item: &Item| matches!(item.then, Connector::Sequence | Connector::Background);
        for (index, chain) in script.items.split_inclusive(ends_chain).enumerate() {
            let earlier = self.settle(last);
            last = if chain.last().is_some_and(|item| item.then == Connector::Background) {
                // zsh sends only a chain's last pipeline to the background.
                let before = self.state.clone();
                let done = self.chain(chain);
                let output = output::unshaped(&self.settle(done));
                if chain.len() == 1 {
                    self.state = before
                } else {
                    self.join(&before)
                }
                output.into()
            } else {
                self.chain(chain)
            };
            // An `exit` or an error may end the script before it.
            last.output = if index == 0 {
                last.output
            } else {
                output::sequence(earlier, output::or_nothing(last.output))
            };
        }
        last
    }

    fn chain(&mut self, chain: &[Item<'a>]) -> Done {
        let first_run = self.found.runs.len();
        let mut done = self.pipeline(&chain[0].pipeline);
        for pair in chain.windows(2) {
            let failed = self.state_after_failure(&mut done);
            let follow = |this: &mut Self| this.pipeline(&pair[1].pipeline);
            if pair[0].then == Connector::And {
                // `cd build && make` has no condition, but a step that is meant to succeed.
                let is_step = |run: &Run| {
                    run.invocation.program == "cd"
                        || run.invocation.known && run.invocation.class > Class::Reads
                };
                let follows_steps =
                    self.found.runs.len() > first_run && self.found.runs[first_run..].iter().all(is_step);
                let mut next = if follows_steps { follow(self) } else { self.conditionally(follow) };
                done.failed = Some(self.joined(failed, &self.state_after_failure(&mut next)));
                done.output = output::sequence(done.output, output::or_nothing(next.output));
            } else {
                let succeeded = std::mem::replace(&mut self.state, failed);
                let mut next = self.conditionally(follow);
                done.failed = Some(self.state_after_failure(&mut next));
                done.output = output::fallback(done.output, &next.output);
                self.join(&succeeded);
            }
        }
        done
    }

    fn pipeline(&mut self, pipeline: &Pipeline<'a>) -> Done {
        let untimed = pipeline.timed.then(|| self.state.clone());
        let mut done = match pipeline.commands.as_slice() {
            [] => Done::default(),
            [only] => self.command(only),
            [first, middle @ .., last] => {
                let merges_errors = pipeline.text.contains("|&");
                let piped = |this: &mut Self, command| {
                    this.in_subshell(|this| this.capturing(true, |this| this.command(command).output))
                };
                let mut stream = piped(self, first);
                for command in middle {
                    stream = self.with_input(stream, |this| piped(this, command));
                }
                if merges_errors {
                    stream = output::unshaped(&stream);
                }
                // zsh runs the last command in the shell itself, bash in a subshell.
                let before = self.state.clone();
                let done = self.with_input(stream, |this| this.command(last));
                let output = self.settle(done);
                self.join(&before);
                output.into()
            }
        };
        if let Some(before) = untimed {
            // zsh times it in a subshell.
            done = self.settle(done).into();
            self.join(&before);
        }
        if pipeline.negated
            && let Some(failed) = &mut done.failed
        {
            std::mem::swap(failed, &mut self.state);
        }
        done
    }

    pub fn command(&mut self, command: &Command<'a>) -> Done {
        let outer = std::mem::replace(&mut self.part, command.text.clone());
        let done = self.descend(|this| {
            let folders = Rc::clone(&this.state.folders);
            this.either(folders.iter(), |this, folder| {
                if folders.len() > 1 {
                    this.state.folders = Rc::new([folder.clone()]);
                }
                this.redirected(&command.redirects, |this| this.construct(&command.kind))
            })
        });
        self.part = outer;
        done
    }

    fn construct(&mut self, kind: &CommandKind<'a>) -> Done {
        match kind {
            CommandKind::Simple { assignments, words } => return self.simple(assignments, words),
            CommandKind::Subshell(script) => {
                return self.in_subshell(|this| this.script(script).output).into();
            }
            CommandKind::Group(script) => return self.script(script),
            CommandKind::If { branches, otherwise } => return self.conditional(branches, otherwise.as_ref()),
            CommandKind::Case { subject, arms } => return self.case(subject, arms),
            CommandKind::While { until, condition, body } => return self.while_loop(*until, condition, body),
            CommandKind::For { name, words, body, .. } => {
                return self.for_loop(name, words.as_deref(), body);
            }
            CommandKind::ArithmeticFor { header, body } => {
                self.arithmetic(header);
                return self.repeat(|this| {
                    let done = this.script(body);
                    let output = this.settle(done);
                    this.frames
                        .last()
                        .and_then(|frame| frame.escaped.clone())
                        .iter()
                        .for_each(|state| this.join(state));
                    let header = this.expression_text(header);
                    this.evaluate(&Arg::Literal(format!(
                        ";{}",
                        header.split_once(';').map_or(&*header, |(_, rest)| rest)
                    )));
                    output.into()
                });
            }
            CommandKind::Test(words) => self.double_bracket_test(words),
            CommandKind::Arithmetic(expression) => self.arithmetic(expression),
            CommandKind::Function { name, body } => self.define(name, body),
            CommandKind::Coprocess(command) => {
                self.in_subshell(|this| this.with_input(Value::text().into(), |this| this.command(command)));
            }
        }
        Done::default()
    }

    fn conditional(&mut self, branches: &[(Script<'a>, Script<'a>)], otherwise: Option<&Script<'a>>) -> Done {
        let mut ends = Vec::new();
        let mut tested = Stream::default();
        let mut printed = Stream::default();
        for (condition, body) in branches {
            let mut done = self.script(condition);
            let failed = self.state_after_failure(&mut done);
            tested = output::sequence(tested, output::or_nothing(done.output));
            let done = self.conditionally(|this| this.script(body));
            printed = output::either(printed, &self.settle(done));
            ends.push(std::mem::replace(&mut self.state, failed));
        }
        if let Some(body) = otherwise {
            let done = self.conditionally(|this| this.script(body));
            printed = output::either(printed, &self.settle(done));
        }
        ends.iter().for_each(|end| self.join(end));
        output::sequence(tested, printed).into()
    }

    fn case(&mut self, subject: &Word<'a>, arms: &[CaseArm<'a>]) -> Done {
        let subject = self.value_of(subject);
        // A script's `case "$1"` picks its task, and the other tasks are not what the call runs.
        let known = subject.as_literal().filter(|_| self.placement.site != Site::Call);
        let mut start = self.state.clone();
        let mut end = start.clone();
        let mut printed = Stream::default();
        let mut falls_in = false;
        for arm in arms {
            self.state = start.clone();
            let patterns: Vec<_> = arm.patterns.iter().map(|pattern| self.pattern_of(pattern)).collect();
            start = self.state.clone();
            let matches = known.and_then(|text| {
                patterns.iter().try_fold(false, |any, pattern| {
                    Some(any | sayso_rules::name_matches(pattern.as_ref()?, text))
                })
            });
            if matches == Some(false) && !falls_in {
                continue;
            }
            let follow = |this: &mut Self| this.script(&arm.body);
            let done = if matches == Some(true) { follow(self) } else { self.conditionally(follow) };
            let output = self.settle(done);
            printed = if falls_in { output::unshaped(&output) } else { output::either(printed, &output) };
            end = self.joined(end, &self.state);
            falls_in = arm.falls_through;
            if falls_in {
                start = self.joined(start, &self.state);
            } else if matches == Some(true) {
                break;
            }
        }
        self.state = self.joined(end, &start);
        printed.into()
    }
}
