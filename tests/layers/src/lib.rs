//! Finds which file of a crate names which, through any re-exports.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// A module's path from the crate's root.
pub type Name = Vec<String>;
/// For each file, the files whose items it names.
pub type Imports = BTreeMap<Name, BTreeSet<Name>>;

#[derive(Default)]
struct File {
    /// The paths that its code uses.
    named: Vec<Name>,
    /// Each name that it imports or re-exports, or `*`, and where that is from.
    aliases: Vec<(String, Name)>,
    /// Every word in it that follows `fn`, `struct` and their kin.
    defined: BTreeSet<String>,
}

/// The imports of the crate whose sources are in `root`.
pub fn imports(root: &Path) -> Imports {
    let mut sources = BTreeMap::new();
    read(root, &Name::new(), &mut sources);
    imports_of(&sources)
}

fn read(folder: &Path, module: &Name, sources: &mut BTreeMap<Name, String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_string_lossy().into_owned();
        let name = if stem == "mod" || stem == "lib" { module.clone() } else { [&module[..], &[stem]].concat() };
        if path.is_dir() {
            read(&path, &name, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            sources.insert(name, std::fs::read_to_string(path).unwrap());
        }
    }
}

/// The same from each file's text.
pub fn imports_of(sources: &BTreeMap<Name, String>) -> Imports {
    let parse = |(module, text): (&Name, &String)| {
        let mut file = File::default();
        let is_child = |word: &str| sources.contains_key(&[&module[..], &[word.to_owned()]].concat());
        scan(text.parse().unwrap(), module, &is_child, &mut file);
        (module.clone(), file)
    };
    let files: BTreeMap<Name, File> = sources.iter().map(parse).collect();
    let targets = |(module, file): (&Name, &File)| {
        (module.clone(), file.named.iter().filter_map(|path| home(&files, path)).filter(|to| to != module).collect())
    };
    files.iter().map(targets).collect()
}

fn scan(stream: TokenStream, module: &Name, is_child: &dyn Fn(&str) -> bool, file: &mut File) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let word = |at: usize| match tokens.get(at) {
        Some(TokenTree::Group(_)) | None => String::new(),
        Some(token) => token.to_string(),
    };
    let mut at = 0;
    while at < tokens.len() {
        let (this, before) = (word(at), word(at.wrapping_sub(1)));
        if ["fn", "struct", "enum", "trait", "type", "const", "static", "mod"].contains(&before.as_str()) {
            file.defined.insert(this.clone());
        }
        let is_start = this == "crate" || this == "super" || is_child(&this) && word(at.wrapping_sub(2)) != ":";
        // What a macro names is an import of the place where it expands.
        if is_start && before != "$" && before != "#" && word(at + 1) == ":" && word(at + 2) == ":" {
            let is_public = word(at.wrapping_sub(2)) == "pub" || word(at.wrapping_sub(3)) == "pub";
            let mut found = Vec::new();
            at += paths(&tokens[at..], module.clone(), &mut found);
            if before != "use" || !is_public {
                file.named.extend(found.iter().map(|(_, path)| path.clone()));
            }
            file.aliases.extend(found.into_iter().filter(|_| before == "use"));
            continue;
        }
        match &tokens[at] {
            TokenTree::Group(list) if before == "use" => {
                let mut found = Vec::new();
                paths(&[list.clone().into()], module.clone(), &mut found);
                file.aliases.extend(found.into_iter().filter(|(_, path)| is_child(&path[module.len()])));
            }
            TokenTree::Group(group) if word(at.wrapping_sub(2)) == "mod" => {
                scan(group.stream(), &[&module[..], &[before]].concat(), &|_| false, file);
            }
            TokenTree::Group(group) => scan(group.stream(), module, is_child, file),
            _ => {}
        }
        at += 1;
    }
}

/// Reads a path or a tree of them, and says how many tokens that was.
fn paths(tokens: &[TokenTree], mut path: Name, found: &mut Vec<(String, Name)>) -> usize {
    let (text, mut at) = (|at: usize| tokens.get(at).map_or(String::new(), ToString::to_string), 0);
    loop {
        match tokens.get(at) {
            Some(TokenTree::Group(list)) if list.delimiter() == Delimiter::Brace => {
                let inner: Vec<TokenTree> = list.stream().into_iter().collect();
                let parts = inner.split(|token| token.to_string() == ",").filter(|part| !part.is_empty());
                parts.for_each(|part| _ = paths(part, path.clone(), found));
                return at + 1;
            }
            Some(TokenTree::Ident(word)) if word == "crate" => path.clear(),
            Some(TokenTree::Ident(word)) if word == "super" => _ = path.pop(),
            Some(TokenTree::Ident(word)) if word != "self" => path.push(word.to_string()),
            _ => {}
        }
        if text(at + 1) != ":" || text(at + 2) != ":" {
            let name = if text(at + 1) == "as" { text(at + 2) } else { path.last().cloned().unwrap_or_default() };
            found.push((if text(at) == "*" { text(at) } else { name }, path));
            return at + 1;
        }
        at += 3;
    }
}

/// The file that defines what `path` names. An exported macro has none.
fn home(files: &BTreeMap<Name, File>, path: &[String]) -> Option<Name> {
    let length = (0..=path.len()).rfind(|&length| files.contains_key(&path[..length]))?;
    let (module, rest) = path.split_at(length);
    let (file, Some(name)) = (&files[module], rest.first()) else { return Some(module.to_vec()) };
    if let Some((_, from)) = file.aliases.iter().find(|(alias, from)| alias == name && from[..] != path[..=length]) {
        return home(files, &[from, &rest[1..]].concat());
    }
    let mut globs = file.aliases.iter().filter(|(alias, _)| alias == "*").map(|(_, from)| from);
    let gathered = globs.find(|&from| files.get(from).is_some_and(|file| file.defined.contains(name)));
    gathered.cloned().or((length > 0).then(|| module.to_vec()))
}

/// Each import of a later folder in `layers`, or of one that is not listed.
pub fn upward(imports: &Imports, layers: &[&str]) -> Vec<String> {
    let rank =
        |name: &Name| name.first().map_or(Some(layers.len()), |top| layers.iter().position(|layer| layer == top));
    let all = imports.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
    all.filter(|(from, to)| rank(from).zip(rank(to)).is_none_or(|(from, to)| from < to))
        .map(|(from, to)| format!("{} imports {}", from.join("/"), to.join("/")))
        .collect()
}

/// Each import that is part of a circle of files.
pub fn circular(imports: &Imports) -> Vec<String> {
    let leads_back = |from: &Name, to: &Name| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![to]);
        while let Some(next) = pending.pop() {
            pending.extend(imports[next].iter().filter(|&target| seen.insert(target)));
        }
        seen.contains(from)
    };
    let all = imports.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
    all.filter(|(from, to)| leads_back(from, to))
        .map(|(from, to)| format!("{} imports {}", from.join("/"), to.join("/")))
        .collect()
}
