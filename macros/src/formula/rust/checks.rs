//! A macro sees how a name is spelt, and not what it is. Here each guess becomes code that never runs, and that compiles only
//! if the guess is right.

use super::outside::{located_at, member};
use crate::emit::local;
use crate::formula::methods::{is_derivative, other_method, scalar_method};
use crate::formula::state::evaluator::Evaluator;
use crate::formula::state::names::key;
use crate::formula::state::program::Code;
use crate::model::{Callee, ITEM_MARK, Term};
use crate::syntax::{as_generated, is_matrix_name, owner_of, respanned, text, without_arguments};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Path;

const DERIVED_METHODS: [&str; 6] = ["transpose", "slice", "hcat", "vcat", "determinant", "inverse"];

/// The other name of a formula function, which nothing hides.
pub fn original_name(identity: u64) -> Ident {
    format_ident!("__smallmatrix_original_{identity:x}")
}

/// Depends on every number of a constant.
pub fn digest(private: &TokenStream, constant: &TokenStream, places: &[String]) -> TokenStream {
    let places = places.iter().map(|place| member(place));
    quote!(#private::digest(&[#(#constant #places as #private::f64),*]))
}

impl Evaluator<'_> {
    pub fn private(&self) -> TokenStream {
        let runtime = self.runtime;
        quote!(#runtime::__private)
    }

    /// Adds a check, unless one with this key is there.
    pub fn check(&mut self, key: String, body: impl FnOnce() -> TokenStream) {
        if !self.library.is_inside && !self.program.checked.contains(&key) {
            let body = body();
            self.program.checked.push(key);
            self.program.statements.push(Code::fixed(quote!(let _ = || { #body };)));
        }
    }

    /// An expression of the term's type.
    pub fn sample(&self, term: &Term) -> Option<TokenStream> {
        let (arithmetic, private) = (local("arithmetic"), self.private());
        Some(match (term.instance(), term.shape()) {
            (Some(instance), _) => instance.sample.clone()?,
            (_, Some((rows, columns))) => quote!(#arithmetic.matrix_result::<#rows, #columns>(#private::any())),
            _ if term.is_scalar() => quote!(#arithmetic.scalar_result(#private::any())),
            _ => {
                let name = format_ident!("{}", term.record_name().filter(|name| Term::geometry(name).is_some())?);
                quote!(#arithmetic.of_element(#private::any::<#private::#name<_>>()))
            }
        })
    }

    /// That the user has not given a derived struct this operator. `name` is that of a method of the runtime's `Operands`.
    pub fn check_operator(&mut self, name: &str, left: &Term, right: &Term, at: impl ToTokens) {
        let Some(own) = left.instance().or(right.instance()).and_then(|instance| instance.sample.clone()) else {
            return;
        };
        let Some((a, b)) = self.sample(left).zip(self.sample(right)) else { return };
        // The derive has no operator between two different structs, and no `+=` with a `Matrix`.
        let may_be_matrix =
            |term: &Term| term.instance().is_none_or(|side| side.field_names().is_empty() && side.layout.is_dense());
        let are_structs = !may_be_matrix(left) && !may_be_matrix(right);
        let other = if are_structs || name.ends_with("Assign") && !right.is_scalar() { &b } else { &own };
        let (private, span, operator) = (self.private(), located_at(&at.to_token_stream()), format_ident!("{name}"));
        let kind = if name.starts_with("Index") { quote!(Indexing) } else { quote!(Operators) };
        let operands = quote!(#private::Unless(#private::#kind, #own, #other, #private::Operands(#a, #b)).derived());
        self.check(format!("{name} {a} {b}"), || {
            let verdict = respanned(quote!(#private::unclaimed(#operands.#operator())), span);
            quote!(use #private::{Underived as _, Unimplemented as _}; #verdict;)
        });
    }

    /// That Rust would not call a method of the user's.
    pub fn check_method(&mut self, receiver: &Term, method: &Ident) {
        let name = method.to_string();
        let is_rust = !is_derivative(&name) && name != "assume_symmetric";
        if self.library.is_inside || is_rust && receiver.instance().is_none() && !matches!(receiver, Term::Scalar(_)) {
            return;
        }
        // A method cannot be looked up on an element that is still to be inferred.
        let Some(sample) = self.sample(receiver).filter(|_| !receiver.is_scalar() || self.program.arithmetic.is_some())
        else {
            return;
        };
        let (runtime, private, span, ours) = (self.runtime, self.private(), located_at(method), local("ours"));
        let (key, method) = (format!("{name} {sample}"), as_generated(method));
        let any = |count: usize| vec![quote!(#private::any()); count];
        if let (Some(instance), "to_matrix" | "from_matrix") = (receiver.instance(), name.as_str()) {
            let own = || syn::parse_str("Self").ok().filter(|_| instance.name == "Self");
            let Some(path) = self.annotations.answers.path_of(&instance.name).or_else(own) else { return };
            let any = quote!(#private::any());
            let pin = if name == "to_matrix" { quote!(#ours(#sample)) } else { quote!([#ours(#any), #sample]) };
            let same = respanned(quote!(#private::same(#ours, #path::#method)), span);
            let ours = quote!(use #runtime::SmallMatrix as _; let #ours = #runtime::SmallMatrix::#method;);
            return self.check(key, || quote!(#ours let _ = #pin; #same;));
        }
        let is_of_real = receiver.is_scalar() && self.may_be_real() && name != "recip" && name != "powi";
        if let Some(any) = scalar_method(&name).filter(|_| is_of_real).map(|known| any(known.arguments)) {
            // A trait of the user's with this method makes the call ambiguous.
            let call = respanned(quote!(#sample.#method(#(#any),*)), span);
            return self.check(key, || quote!(use #runtime::Real as _; let _ = #call;));
        }
        let count = other_method(&name).map(|known| known.arguments);
        let Some(any) = count.filter(|_| !receiver.is_scalar()).or((!is_rust).then_some(1)).map(any) else { return };
        let (last_resort, units) = (local("LastResort"), vec![quote!(_: ()); any.len()]);
        let kind = match DERIVED_METHODS.contains(&name.as_str()) {
            true => quote!(#private::Methods),
            false if is_rust => quote!(#private::OtherMethods),
            false => quote!(()),
        };
        let receiver = quote!(#private::Unless(#kind, #sample, #sample, #sample).derived());
        let verdict = respanned(quote!(#private::unclaimed(#receiver.#method(#(#any),*))), span);
        // Any other method of this name comes before one that takes `&mut self`.
        self.check(key, || {
            quote! {
                use #private::Underived as _;
                trait #last_resort { fn #method(&mut self, #(#units),*) -> #private::Unclaimed { #private::Unclaimed } }
                impl<__Any> #last_resort for __Any {}
                #verdict;
            }
        });
    }

    /// That the user has not given this item a `retract` of their own.
    pub fn check_retract(&mut self, item: &Term, step: &Term, method: &Ident) {
        let path =
            item.record_name().and_then(|name| self.annotations.answers.path_of(name.trim_end_matches(ITEM_MARK)));
        let Some((path, step)) = path.zip(self.sample(step)) else { return };
        let (runtime, private, ours, name) = (self.runtime, self.private(), local("ours"), as_generated(method));
        let same = respanned(quote!(#private::same(#ours, #path::#name)), located_at(method));
        self.check(format!("retract {}", text(&path)), || {
            quote! {
                use #runtime::Retract as _;
                let #ours = #runtime::Retract::retract;
                let _ = #ours(#private::argument_of(|#path { .. }| ()), #step);
                #same;
            }
        });
    }

    /// That `owner` in `owner::function(..)` is the type of `ours`.
    pub fn check_owner(&mut self, owner: &Path, ours: Option<TokenStream>) {
        let (private, Some(ours)) = (self.private(), ours) else { return };
        let check = |owner| quote!(#private::same(#ours, #private::argument_of(|#owner { .. }| ())));
        self.check_path(owner, &ours.to_string(), check);
    }

    pub fn check_function(&mut self, owner: &Path, name: &Ident, ours: TokenStream) {
        let private = self.private();
        self.check_path(owner, &name.to_string(), |owner| quote!(#private::same(#ours, #owner::#name)));
    }

    /// One of our own names needs no import, so it stands in if the user has nothing of that name.
    fn check_path(&mut self, owner: &Path, key: &str, check: impl FnOnce(TokenStream) -> TokenStream) {
        let (runtime, owner, seen) = (self.runtime, without_arguments(owner), local("Seen"));
        let is_ours = |name: &str| is_matrix_name(name) || ["math", "constants", "Real", "Quaternion"].contains(&name);
        let (span, name) = (located_at(&owner), as_generated(&owner));
        self.check(format!("{} {key}", text(&owner)), || {
            if !is_ours(&text(&owner)) {
                return respanned(check(name), span).into_iter().chain(quote!(;)).collect();
            }
            // The constant lets the import succeed in any case.
            let check = respanned(check(quote!(#seen)), span);
            quote!(use #runtime::#name as #seen; { const #name: () = (); use #name as #seen; #check; })
        });
    }

    /// Another macro of this name makes the call ambiguous, or does not take the `@`.
    pub fn check_macro(&mut self, path: &Path) {
        let private = self.private();
        self.check(format!("{}!", text(path)), || {
            let name = as_generated(path.segments.last());
            let import = path.get_ident().is_none().then(|| as_generated(quote!(use #path as #name;)));
            quote!(#import { use #private::macros::*; #name!(@); })
        });
    }

    /// That the user has no constant and no variable of this name.
    pub fn check_identity(&mut self, name: &Ident) {
        let (private, quiet, alias) = (self.private(), as_generated(name), local("Alias"));
        let advice = self.runtime.clone().into_iter().next().map_or(Span::call_site(), |token| token.span());
        // Only an import can look for a variable without needing one. Its error has no room for advice, so a second is
        // located at the line of `matrix!` that has some.
        let names = [name.clone(), Ident::new(&name.to_string(), name.span().located_at(advice))];
        let names = names.iter().filter(|_| self.is_inline);
        let variables = quote!(#({ enum #quiet {} use #names as #alias; let _: #private::Option<#alias>; })*);
        // As a pattern the name is a new variable, unless it is a constant.
        let constants = quote_spanned!(located_at(name)=> #private::Check::pattern(|#quiet| ()).is_no_constant(););
        self.check(key(name), || quote!(#constants #variables));
    }

    pub fn check_standard(&mut self, path: &Path, value: f64) {
        let (private, path, bits) = (self.private(), as_generated(path), value.to_bits());
        self.check_constant(quote_spanned!(located_at(&path)=> #private::is_standard(#path as _, #bits)));
    }

    fn check_constant(&mut self, check: TokenStream) {
        if !self.program.checked.contains(&check.to_string()) {
            self.program.checked.push(check.to_string());
            self.program.items.extend(quote!(const _: () = #check;));
        }
    }

    /// An ordinary function or constant hides a formula's value, but not its companion macro.
    pub fn check_callee(&mut self, callee: &Callee, path: &Path) {
        let (private, identity, span) = (self.private(), callee.identity, located_at(path));
        let (module, written) = (owner_of(path), as_generated(path));
        if let Some(places) = &callee.places {
            let found = digest(&private, &written, places);
            return self.check_constant(respanned(quote!(#private::is_defined_as::<#identity, _>(#found)), span));
        }
        let (original, ours) = (original_name(identity), local("ours"));
        let module = if module.segments.is_empty() { quote!(self::) } else { as_generated(quote!(#module::)) };
        let generics = (callee.element == "T").then(|| quote!(::<#private::f64>));
        // A glob brings in what the module has under a name, if it has anything, before what the blocks around us have.
        let names = [&original].into_iter().chain(path.get_ident()).map(as_generated);
        let verdict = respanned(quote!(#(#private::not_hidden(#ours, { use #module *; #names });)*), span);
        self.check(text(path), || quote!(use #written as #original; let #ours = #written #generics; #verdict));
    }
}
