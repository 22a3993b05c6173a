package query

import (
	"cmp"
	"slices"

	"github.com/joblake/joblake/schemas"
)

// The results of a DAG node.
const (
	nodeDone       = "done"
	NodeFailed     = "failed"
	nodeUnfinished = "unfinished"
)

// NodeKey names a DAG node. DAGID is "" where no job ad states it.
type NodeKey struct{ Cluster, DAGID, Name string }

// DAGNode is a row of the view dag_nodes.
type DAGNode struct {
	NodeKey
	// Tries are the HTCondor cluster numbers of its tries, in order. The last counts.
	Tries        []int64
	PostExitCode schemas.Int

	// Of the last try's jobs:
	anyFailed, allCompleted bool
}

// Result is DAGMan's verdict. A POST script overrules the jobs.
func (n *DAGNode) Result() string {
	switch {
	case n.PostExitCode == schemas.IntOf(0):
		return nodeDone
	case n.PostExitCode.Valid() || n.anyFailed:
		return NodeFailed
	case n.allCompleted:
		return nodeDone
	default:
		return nodeUnfinished
	}
}

// DAGNodes gathers jobs, in any order, into nodes. Its zero value is ready to use.
type DAGNodes struct{ byKey map[NodeKey]*DAGNode }

// Add counts a job of the lake's given cluster, unless it belongs to no node.
func (d *DAGNodes) Add(cluster string, job *schemas.Job) {
	if job.DAGNode == "" {
		return
	}
	node, try := d.node(NodeKey{cluster, job.DAGID, job.DAGNode}), job.JobNumber.Value()
	at, isKnown := slices.BinarySearch(node.Tries, try)
	if !isKnown {
		node.Tries = slices.Insert(node.Tries, at, try)
	}
	if at < len(node.Tries)-1 {
		return
	}
	if !isKnown {
		// A later try takes the place of all before it.
		node.PostExitCode = schemas.Int{}
		node.anyFailed, node.allCompleted = false, true
	}
	node.PostExitCode = node.PostExitCode.Max(job.PostExitCode)
	node.anyFailed = node.anyFailed || job.State == schemas.Failed || job.State == schemas.Cancelled
	node.allCompleted = node.allCompleted && job.State == schemas.Completed
}

func (d *DAGNodes) node(key NodeKey) *DAGNode {
	if d.byKey == nil {
		d.byKey = map[NodeKey]*DAGNode{}
	}
	node := d.byKey[key]
	if node == nil {
		node = &DAGNode{NodeKey: key}
		d.byKey[key] = node
	}
	return node
}

// List returns the nodes in the order of their cluster, DAG and name.
func (d *DAGNodes) List() []DAGNode {
	nodes := make([]DAGNode, 0, len(d.byKey))
	for _, node := range d.byKey {
		nodes = append(nodes, *node)
	}
	slices.SortFunc(nodes, func(a, b DAGNode) int {
		return cmp.Or(cmp.Compare(a.Cluster, b.Cluster), cmp.Compare(a.DAGID, b.DAGID), cmp.Compare(a.Name, b.Name))
	})
	return nodes
}
