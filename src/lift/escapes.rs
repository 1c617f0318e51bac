//! The values of a region that are used after it.

use crate::detect::{Graph, Region};
use crate::llvm::{Block, Use, Value};
use std::collections::{HashMap, HashSet};

/// The region's values that are used on some path from `exit`, each with those uses. Uses on the
/// way to a panic are not among them, since only the original code can get there.
pub fn escaping_uses(graph: &Graph, region: &Region, exit: Block) -> Vec<(Value, Vec<Use>)> {
    let inside: HashSet<_> = region.blocks.iter().map(|block| graph[*block]).collect();
    let mut known = HashMap::new();
    let mut is_after = |edge: &Use| {
        let block = edge.block().filter(|block| !inside.contains(block));
        block.is_some_and(|block| *known.entry(block).or_insert_with(|| follows(block, exit, &inside)))
    };
    let with_uses = region
        .instructions(graph)
        .map(|value| (value, value.uses().filter(&mut is_after).collect::<Vec<_>>()));
    with_uses.filter(|(_, uses)| !uses.is_empty()).collect()
}

/// Searches backward, since a use is near its definition and the rest of the function may be long.
fn follows(block: Block, exit: Block, inside: &HashSet<Block>) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), vec![block]);
    while let Some(block) = pending.pop() {
        if block == exit {
            return true;
        }
        if !inside.contains(&block) && seen.insert(block) {
            pending.extend(block.predecessors());
        }
    }
    false
}
