use super::{Analysis, Command, Effect, Verdict};

/// What one objection is about: a command of the call, and perhaps one effect.
///
/// Findings are for people to read, so alike ones are folded and their number is capped. Grounds never are.
/// Whatever decides by what is at stake must therefore look at a rule's grounds, and not at its findings.
#[derive(Clone, Debug)]
pub struct Ground {
    pub rule: String,
    pub verdict: Verdict,
    /// The budget that the rule counts against.
    pub meter: Option<String>,
    /// The position of the command that the rule objects to.
    pub command: usize,
    /// The effect that the rule named, as the positions of a command and of one of its effects.
    /// A rule names only the first that it objects to, so the command's other effects may be as bad.
    pub effect: Option<(usize, usize)>,
}

impl Ground {
    pub fn command<'a>(&self, analysis: &'a Analysis) -> &'a Command {
        &analysis.commands[self.command]
    }

    pub fn named_effect<'a>(&self, analysis: &'a Analysis) -> Option<&'a Effect> {
        let (command, effect) = self.effect?;
        Some(&analysis.commands[command].effects[effect])
    }

    /// Every effect of the command, and of the command that has the named effect if that is another.
    pub fn effects<'a>(&self, analysis: &'a Analysis) -> Vec<(&'a Command, &'a Effect)> {
        let mut positions = vec![self.command];
        positions.extend(self.effect.map(|(command, _)| command));
        positions.dedup();

        let mut effects = Vec::new();
        for position in positions {
            let command = &analysis.commands[position];
            effects.extend(command.effects.iter().map(|effect| (command, effect)));
        }
        effects
    }
}
