//! Deals the operands out to the roles of the entry's `operands`.

use sayso_shell::Arg;

use super::{Reading, mode};
use crate::schema::{Count, Kind, Slot};
use crate::{generic, words};

impl Reading<'_> {
    pub fn assign_operands(&mut self) {
        let mut operands = std::mem::take(&mut self.out.operands);
        match (self.pattern.split_once("--"), self.scan.dashes) {
            (Some((before, after)), Some(count)) if count <= operands.len() => {
                let (first, second) = operands.split_at_mut(count);
                self.deal(before, first);
                self.deal(after, second);
            }
            (Some((before, after)), _) => {
                self.deal(before, &mut operands);
                self.deal(after, &mut []);
            }
            (None, _) => self.deal(self.pattern, &mut operands),
        }
        self.out.operands = operands;
    }

    fn deal(&mut self, pattern: &str, mut operands: &mut [Arg]) {
        let slots: Vec<Slot> = pattern.split_ascii_whitespace().filter_map(Slot::parse).collect();
        for (place, slot) in slots.iter().enumerate() {
            let later = &slots[place + 1..];
            let spare =
                operands.len().saturating_sub(later.iter().filter(|slot| slot.count == Count::One).count());
            let count = match slot.count {
                Count::One => operands.len().min(1),
                Count::Optional => spare.min(1),
                Count::Many if slot.role.kind == Kind::Env => {
                    operands.iter().take_while(|arg| arg.prefix().contains('=')).count()
                }
                Count::Many => spare,
            };
            let (taken, rest) = operands.split_at_mut(count);
            operands = rest;

            // A word that splits pushes the others along, which matters unless their roles are alike.
            let absorbs = slot.count == Count::Many && slot.role.kind != Kind::Env;
            let alike = later.iter().all(|other| other.role == slot.role)
                && later.iter().any(|other| other.count == Count::Many);
            if !absorbs && !alike && taken.iter().any(words::splits) {
                self.doubt();
            }
            self.fill(slot, taken);
        }
        if !operands.is_empty() {
            self.doubt();
            self.out.effects.extend(operands.iter().flat_map(generic::maybe_paths));
        }
    }

    fn fill(&mut self, slot: &Slot, taken: &mut [Arg]) {
        if slot.role.takes_rest() {
            self.apply_run(slot.role, taken, true);
            return;
        }
        for arg in taken.iter_mut() {
            if slot.role.kind == Kind::Mode
                && let Some(octal) = arg.literal().and_then(mode::octal)
            {
                *arg = Arg::Literal(octal);
            }
            self.apply(slot.role, arg, true);
        }
        // Words that split may come to nothing.
        if let Some(default) = slot.default.filter(|_| taken.iter().all(words::splits)) {
            self.walk.unless_piped = self.prefers_stdin && taken.is_empty() && slot.role.kind == Kind::Read;
            self.apply(slot.role, &default.into(), true);
        }
    }
}
