//! Items pass through the workgroup's memory, so that neighbouring threads load and store neighbouring words.

use crate::gpu::THREADS;

/// The words for each thread that fit WebGPU's least memory for a workgroup. An odd stride spreads threads over the banks.
const SLAB: usize = 31;

pub fn declaration(most_words: usize) -> String {
    format!("var<workgroup> staged: array<u32, {}>;\n", (most_words.min(SLAB) | 1) * THREADS)
}

/// Statements for all threads, which move items of so many words between the array and the variables `{array}_c0`, `{array}_c4` and so on.
pub fn moves(array: &str, words: usize, is_load: bool) -> String {
    let assign =
        |far: String, near: String| if is_load { format!("{near} = {far};") } else { format!("{far} = {near};") };
    let slab = |start: usize| {
        let (width, stride) = ((words - start).min(SLAB), (words - start).min(SLAB) | 1);
        let own = (0..width).map(|k| {
            assign(format!("staged[lane * {stride}u + {k}u]"), format!("{array}_c{}", 4 * (start + k))) + "\n"
        });
        let shared = (0..width).map(|k| {
            let (row, column) = (format!("(lane + {}u) / {width}u", k * THREADS), format!("(lane + {}u) % {width}u", k * THREADS));
            let near = format!("staged[{row} * {stride}u + {column}]");
            match is_load {
                // With no branch, all loads are under way at once.
                true => format!("{near} = {array}[min(item - lane + {row}, given.length.x - 1u) * {words}u + {start}u + {column}];\n"),
                false => format!("if item - lane + {row} < given.length.x {{ {array}[(item - lane + {row}) * {words}u + {start}u + {column}] = {near}; }}\n"),
            }
        });
        let (own, shared) = (String::from_iter(own), String::from_iter(shared));
        let [first, second] = if is_load { [shared, own] } else { [own, shared] };
        format!("workgroupBarrier();\n{first}workgroupBarrier();\n{second}")
    };
    (0..words).step_by(SLAB).map(slab).collect()
}

pub fn variables(array: &str, words: usize) -> String {
    (0..words).map(|k| format!("var {array}_c{}: u32;\n", 4 * k)).collect()
}
