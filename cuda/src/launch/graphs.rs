//! Replays a list of launches that repeats as one CUDA graph.

use super::error::Error;
use super::parameters::Launch;
use cudarc::driver::{CudaContext, CudaStream, sys};
use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::Arc;

/// How many different lists are remembered.
const KEPT: usize = 16;

#[derive(Debug)]
struct Graph {
    context: Arc<CudaContext>,
    graph: sys::CUgraph,
    executable: sys::CUgraphExec,
    nodes: Vec<sys::CUgraphNode>,
}

// SAFETY: the driver lets any thread use a graph, one at a time.
unsafe impl Send for Graph {}

fn node(launch: &Launch, pointers: &mut [*mut c_void]) -> sys::CUDA_KERNEL_NODE_PARAMS {
    sys::CUDA_KERNEL_NODE_PARAMS {
        func: launch.function.cu_function(),
        gridDimX: launch.blocks,
        gridDimY: 1,
        gridDimZ: 1,
        blockDimX: launch.block,
        blockDimY: 1,
        blockDimZ: 1,
        sharedMemBytes: launch.shared_bytes,
        kernelParams: pointers.as_mut_ptr(),
        extra: null_mut(),
        kern: null_mut(),
        ctx: null_mut(),
    }
}

impl Graph {
    /// A chain, in which each launch waits for the one before.
    fn new(context: &Arc<CudaContext>, launches: &[Launch]) -> Result<Self, Error> {
        let mut chain = Self { context: context.clone(), graph: null_mut(), executable: null_mut(), nodes: Vec::new() };
        // SAFETY: every pointer outlives its call, and nothing runs yet.
        unsafe {
            sys::cuGraphCreate(&raw mut chain.graph, 0).result()?;
            for launch in launches {
                let (mut added, pointers) = (null_mut(), &mut launch.parameters.pointers());
                let (before, count) =
                    chain.nodes.last().map_or((std::ptr::null(), 0), |last| (std::ptr::from_ref(last), 1));
                sys::cuGraphAddKernelNode_v2(&raw mut added, chain.graph, before, count, &node(launch, pointers))
                    .result()?;
                chain.nodes.push(added);
            }
            sys::cuGraphInstantiateWithFlags(&raw mut chain.executable, chain.graph, 0).result()?;
        }
        Ok(chain)
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        self.context.record_err(self.context.bind_to_thread());
        // SAFETY: they are ours, and the driver frees a graph that is running only once it ends.
        unsafe {
            if !self.executable.is_null() {
                self.context.record_err(sys::cuGraphExecDestroy(self.executable).result());
            }
            if !self.graph.is_null() {
                self.context.record_err(sys::cuGraphDestroy(self.graph).result());
            }
        }
    }
}

fn is_same(a: &Launch, b: &Launch) -> bool {
    (a.blocks, a.block, &a.parameters) == (b.blocks, b.block, &b.parameters)
}

/// The lists that were started last, the latest at the end. Each has its graph from its second time on.
#[derive(Debug, Default)]
pub struct Graphs(Vec<(Vec<Launch>, Option<Graph>)>);

impl Graphs {
    /// # Safety
    /// As for [`Launch::start`].
    pub unsafe fn start(&mut self, launches: Vec<Launch>, stream: &CudaStream) -> Result<(), Error> {
        let has_functions = |(old, _): &(Vec<Launch>, Option<Graph>)| {
            old.len() == launches.len() && old.iter().zip(&launches).all(|(a, b)| Arc::ptr_eq(&a.function, &b.function))
        };
        let known = self.0.iter().position(has_functions).map(|position| self.0.remove(position));
        // SAFETY: the caller's promise; and each node is given the parameters of its own function.
        let graph = unsafe {
            let graph = match known {
                None => None,
                // Without room for a graph, the launches can still start one by one.
                Some((_, None)) => Graph::new(stream.context(), &launches).ok(),
                Some((old, Some(graph))) => {
                    for ((old, new), &handle) in old.iter().zip(&launches).zip(&graph.nodes) {
                        if !is_same(old, new) {
                            let pointers = &mut new.parameters.pointers();
                            sys::cuGraphExecKernelNodeSetParams_v2(graph.executable, handle, &node(new, pointers))
                                .result()?;
                        }
                    }
                    Some(graph)
                }
            };
            match &graph {
                Some(graph) => sys::cuGraphLaunch(graph.executable, stream.cu_stream()).result()?,
                None => launches.iter().try_for_each(|launch| launch.start(stream))?,
            }
            graph
        };
        self.0.drain(..self.0.len().saturating_sub(KEPT - 1));
        self.0.push((launches, graph));
        Ok(())
    }
}
