//! What a file says under `[undo]`.

use super::merger::Merger;
use crate::policy::undo::{UndoPolicy, UndoTable};
use crate::policy::{Origin, Setting};

impl Merger<'_> {
    pub(super) fn set_undo(&mut self, undo: &mut UndoPolicy, table: &UndoTable) {
        self.set(
            "undo.enabled",
            &mut undo.enabled,
            table.enabled,
            |new, old| new >= old,
        );

        let (key, slot) = ("undo.instead_of_asking", &mut undo.instead_of_asking);
        match self.restraint_on_packs(slot.locked) {
            Some(why) if table.instead_of_asking == Some(true) => self.ignore(key, why),
            _ => self.set(key, slot, table.instead_of_asking, |new, old| new <= old),
        }

        // A lower bound saves less, and a higher one lets a project fill the store or hold up calls.
        self.set_neutral(
            "undo.max_file_size",
            &mut undo.max_file_size,
            table.max_file_size,
        );
        self.set_neutral("undo.time_limit", &mut undo.time_limit, table.time_limit);

        self.set_store_bound("undo.max_size", &mut undo.max_size, table.max_size);
        self.set_store_bound("undo.max_age", &mut undo.max_age, table.max_age);
        self.set_store_bound(
            "undo.min_free_disk",
            &mut undo.min_free_disk,
            table.min_free_disk,
        );
    }

    /// All projects share the store, so none has a say in its bounds. They hold in strict mode too, since
    /// a project can turn that on, and falling back to a default would prune the saves of other projects.
    fn set_store_bound<T: PartialEq>(
        &mut self,
        key: &str,
        slot: &mut Setting<T>,
        value: Option<T>,
    ) {
        if self.origin == Origin::Project && value.is_some() {
            self.ignore(key, "all projects share the store, so none can set this");
            return;
        }
        let restraint = self.restraint.take();
        self.set_neutral(key, slot, value);
        self.restraint = restraint;
    }
}
