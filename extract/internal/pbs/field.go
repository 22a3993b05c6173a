package pbs

// field is a key that fills a column.
type field uint8

const (
	other field = iota
	// These come before the job's name, so one that is repeated is part of the name.
	user
	group
	account

	project
	jobName
	queue
	reservation
	createTime
	queueTime
	eligibleTime
	startTime
	endTime
	execHost
	runCount
	cpus
	gpus
	nodeCount
	memory
	timeLimit
	usedCPU
	usedMemory

	// These stay in attrs too, since they say more than their columns.
	owner
	requestor
	execVnode
	exitStatus
	startCount
	chunks
	nodes
	processors
	processMemory
	virtualMemory
	processVirtualMemory
	gpuType
	taskRequest
	crayWidth
	crayDepth
	crayPerNode
	crayNodes
	crayMemory
	assignedCPUs
	assignedGPUs
	assignedMemory
	destination
	usedWall
	usedJoules
	usedKilowattHours
	fieldCount
)

func fieldOf(key string) field {
	switch key {
	case "user":
		return user
	case "group":
		return group
	case "account":
		return account
	case "project":
		return project
	case "jobname":
		return jobName
	case "queue":
		return queue
	case "resvID", "Resource_List.advres":
		return reservation
	case "ctime":
		return createTime
	case "qtime":
		return queueTime
	case "etime":
		return eligibleTime
	case "start":
		return startTime
	case "end":
		return endTime
	case "exec_host":
		return execHost
	case "run_count":
		return runCount
	case "Resource_List.ncpus":
		return cpus
	case "Resource_List.ngpus", "Resource_List.gpus", "Resource_List.gpu":
		return gpus
	case "Resource_List.nodect":
		return nodeCount
	case "Resource_List.mem":
		return memory
	case "Resource_List.walltime":
		return timeLimit
	case "resources_used.cput":
		return usedCPU
	case "resources_used.mem":
		return usedMemory
	case "owner":
		return owner
	case "requestor":
		return requestor
	case "exec_vnode":
		return execVnode
	case "Exit_status":
		return exitStatus
	case "start_count":
		return startCount
	case "Resource_List.select":
		return chunks
	case "Resource_List.nodes":
		return nodes
	case "Resource_List.procs":
		return processors
	case "Resource_List.pmem":
		return processMemory
	case "Resource_List.vmem":
		return virtualMemory
	case "Resource_List.pvmem":
		return processVirtualMemory
	case "Resource_List.gpu_type", "Resource_List.gpu_model":
		return gpuType
	case "Resource_Request_2.0":
		return taskRequest
	case "Resource_List.mppwidth":
		return crayWidth
	case "Resource_List.mppdepth":
		return crayDepth
	case "Resource_List.mppnppn":
		return crayPerNode
	case "Resource_List.mppnodect":
		return crayNodes
	case "Resource_List.mppmem":
		return crayMemory
	case "resource_assigned.ncpus":
		return assignedCPUs
	case "resource_assigned.ngpus", "resource_assigned.gpus", "resource_assigned.gpu":
		return assignedGPUs
	case "resource_assigned.mem":
		return assignedMemory
	case "destination":
		return destination
	case "resources_used.walltime":
		return usedWall
	case "resources_used.energy_used":
		return usedJoules
	case "resources_used.energy":
		return usedKilowattHours
	}
	return other
}
