//! The two trees that do not depend on the policy. Row `16e + i` holds limb `i` of event `e`.

use std::array::from_fn;

use stwo::core::fields::m31::M31;

use crate::statement::{Event, Kind, LIMBS, MAX_EVENTS, Word};

pub const ROWS: usize = MAX_EVENTS * LIMBS;
pub const LOG_ROWS: u32 = ROWS.ilog2();
/// The first row of the last event.
pub const TAIL: usize = ROWS - LIMBS;

pub type Column = Vec<M31>;

pub fn column<T: Into<u32>>(cell: impl Fn(usize) -> T) -> Column {
    (0..ROWS).map(|row| M31::from(cell(row).into())).collect()
}

/// The word that a column holds for the event on `row`.
pub fn word_at(column: &Column, row: usize) -> Word {
    Word(from_fn(|limb| column[row - row % LIMBS + limb].0 as u16))
}

/// Tree 0: a selector for each limb, then one for the first event and one for the last.
pub fn selectors() -> Vec<Column> {
    let limbs = (0..LIMBS).map(|limb| column(|row| row % LIMBS == limb));
    limbs.chain([column(|row| row < LIMBS), column(|row| row >= TAIL)]).collect()
}

/// Tree 1, whose Merkle root is the trace commitment.
pub struct Table {
    pub kinds: [Column; Kind::ALL.len()],
    pub token: Column,
    pub from: Column,
    pub to: Column,
    pub amount: Column,
}

impl Table {
    /// Pads with zero rows. A table is never cut short: too many events give `None`.
    pub fn of(events: &[Event]) -> Option<Self> {
        let event = |row: usize| events.get(row / LIMBS);
        let limbs = |field: fn(&Event) -> Word| column(|row| event(row).map_or(0, |e| field(e).0[row % LIMBS]));
        (events.len() <= MAX_EVENTS).then(|| Self {
            kinds: Kind::ALL.map(|kind| column(|row| event(row).is_some_and(|e| e.kind == kind))),
            token: limbs(|e| e.token),
            from: limbs(|e| e.from),
            to: limbs(|e| e.to),
            amount: limbs(|e| e.amount),
        })
    }

    pub fn is(&self, kind: Kind, row: usize) -> bool {
        self.kinds[kind as usize][row].0 == 1
    }

    pub fn into_columns(self) -> Vec<Column> {
        self.kinds.into_iter().chain([self.token, self.from, self.to, self.amount]).collect()
    }
}
