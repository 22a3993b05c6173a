package condortext

import "testing"

func TestEvents(t *testing.T) {
	const usage = "\n\t\tUsr 1 00:55:23, Sys 0 00:03:25  -  Run Remote Usage\n\t\tUsr 0 00:00:09, Sys 0 00:00:00  -  Run Local Usage"
	for _, test := range []struct {
		code, text string
		want       columns
	}{
		{"000", "Job submitted from host: <10.0.0.5:9618?addrs=x&alias=ap.example&noUDP>\n    DAG Node: fit\n    my note",
			columns{"event_type": "submit", "state": "pending", "submit_host": "ap.example", "dag_node": "fit", "attrs.UserNotes": "my note"}},
		{"000", "Job submitted from host: <[2001:db8::1]:9618>\n    [ DAGNodeName = \"a;b\"; JobBatchName = \"calib\" ]",
			columns{"submit_host": "2001:db8::1", "dag_node": "a;b", "job_name": "calib"}},
		{"001", "Job executing on host: <10.0.0.7:9618>\n\tSlotName: slot1_2@n7\n\tCpus = 4\n\tGPUs = 0\n\tMemory = 1024\n\tDir = \"C:\\tmp\"",
			columns{"state": "running", "host": "n7", "alloc_cpus": "4", "alloc_gpus": "0", "alloc_memory_bytes": "1073741824", "attrs.Dir": `C:\tmp`}},
		{"001", "Job executing on host: <10.0.0.7:9618?addrs=x>", columns{"host": "10.0.0.7", "alloc_cpus": "NULL"}},
		{"001", "Job executing on host: MPI_job", columns{"host": "NULL"}},
		{"001", "Job executing on host: <10.0.0.7:9618>\n\tgpus = 2\n\tCPUS = 3\n\tGLIDEIN_ResourceName = \"CE1\"\n\tGLIDEIN_Site = \"Pier\"",
			columns{"alloc_gpus": "2", "alloc_cpus": "3", "grid_site": "Pier", "attrs.GLIDEIN_Site": "NULL", "attrs.GLIDEIN_ResourceName": "CE1"}},
		{"005", "Job terminated.\n\tPartitionable Resources :    Usage  Request Allocated\n\t   GPUS                 :                 2         2",
			columns{"request_gpus": "2", "alloc_gpus": "2"}},
		{"006", "Image size of job updated: 1500\n\t0  -  MemoryUsage of job (MB)", columns{"memory_bytes": "NULL"}},
		{"002", "(0) Job file not executable.", columns{"event_type": "error", "reason": "Job file not executable."}},
		{"003", "Job was checkpointed." + usage + "\n\t77  -  Run Bytes Sent By Job For Checkpoint",
			columns{"event_type": "checkpoint", "checkpointed": "true", "attrs.SentBytes": "77"}},
		{"004", "Job was evicted.\n\t(0) Job was not checkpointed." + usage,
			columns{"event_type": "evict", "state": "pending", "checkpointed": "false", "cpu_seconds": "89928", "reason": "NULL"}},
		{"004", "Job was evicted.\n\t(1) Job was checkpointed.", columns{"checkpointed": "true"}},
		{"004", "Job was evicted. Code 1022 Subcode 0\n\t(0) CPU times\n\tReason: Job vacated : by schedd",
			columns{"checkpointed": "NULL", "reason": "Job vacated : by schedd", "attrs.ReasonCode": "1022", "hold_code": "NULL"}},
		{"004", "Job was evicted.\n\t(0) Job terminated and was requeued\n\t(1) Normal termination (return value 7)\n\tOnExitRemove was FALSE",
			columns{"event_type": "requeue", "state": "pending", "exit_code": "7", "reason": "OnExitRemove was FALSE"}},
		{"005", "Job terminated.\n\t(1) Normal termination (return value 0)" + usage + "\n\t\tUsr 2 00:00:00, Sys 0 00:00:01  -  Total Remote Usage",
			columns{"event_type": "end", "state": "completed", "exit_code": "0", "cpu_seconds": "89928", "total_cpu_seconds": "172801"}},
		{"005", "Job terminated.\n\t(0) Abnormal termination (signal 11)\n\t(1) Corefile in: /tmp/core.1",
			columns{"state": "failed", "exit_code": "NULL", "exit_signal": "11", "attrs.CoreFile": "/tmp/core.1"}},
		{"005", "Job terminated.\n\t(0) Abnormal termination (signal -1)",
			columns{"state": "failed", "exit_signal": "NULL", "attrs.TerminatedBySignal": "-1"}},
		{"005", "Job terminated.\n\t(1) Normal termination (return value x)\n\tUsr 0 0:1, Sys 0  -  Run Remote Usage",
			columns{"state": "unknown", "exit_code": "NULL", "cpu_seconds": "NULL", "attrs.ReturnValue": "x"}},
		{"006", "Image size of job updated: 293740\n\t125  -  MemoryUsage of job (MB)\n\t127696  -  ResidentSetSize of job (KB)",
			columns{"event_type": "usage", "state": "NULL", "memory_bytes": "131072000", "attrs.Size": "293740", "attrs.ResidentSetSize": "127696"}},
		{"006", "Image size of job updated: 293740", columns{"memory_bytes": "NULL"}},
		{"007", "Shadow exception!\n\t3 tries - all failed\n\t5  -  Run Bytes Sent By Job",
			columns{"state": "pending", "reason": "3 tries - all failed", "output_bytes": "5"}},
		{"008", "phase: output", columns{"event_type": "other", "reason": "phase: output"}},
		{"009", "Job was aborted by the user.\n\tvia condor_rm", columns{"event_type": "cancel", "state": "cancelled", "reason": "via condor_rm"}},
		{"010", "Job was suspended.\n\tNumber of processes actually suspended: 2", columns{"state": "suspended", "attrs.NumberOfPIDs": "2"}},
		{"011", "Job was unsuspended.", columns{"event_type": "resume", "state": "running"}},
		{"012", "Job was held.\n\tOver the limit.\n\tAsk for more.\n\tCode 34 Subcode 102",
			columns{"state": "held", "reason": "Over the limit.\nAsk for more.", "hold_code": "34", "attrs.HoldReasonSubCode": "102"}},
		{"012", "Job was held.\n\tReason unspecified", columns{"reason": "NULL", "hold_code": "NULL"}},
		{"014", "Node 1 executing on host: <10.0.0.7:9618?alias=n7>", columns{"event_type": "other", "host": "n7", "attrs.Node": "1"}},
		{"015", "Node 1 terminated.\n\t(1) Normal termination (return value 2)", columns{"event_type": "other", "state": "NULL", "exit_code": "2"}},
		{"016", "POST Script terminated.\n\t(1) Normal termination (return value 1)\n    DAG Node: plot", columns{"state": "NULL", "dag_node": "plot"}},
		{"021", "Error from starter on slot1@n7:\n\tno such file\n\tCode 13 Subcode 2",
			columns{"event_type": "error", "reason": "no such file", "hold_code": "NULL", "host": "n7", "attrs.HoldReasonCode": "13", "attrs.Daemon": "starter"}},
		{"022", "Job disconnected, attempting to reconnect\n    Socket closed\n    Trying to reconnect to slot1@n7 <10.0.0.7:9618>",
			columns{"event_type": "disconnect", "reason": "Socket closed", "attrs.StartdAddr": "<10.0.0.7:9618>"}},
		{"023", "Job reconnected to slot1@n7\n    starter address: <10.0.0.7:1>",
			columns{"event_type": "reconnect", "attrs.StartdName": "slot1@n7", "attrs.StarterAddr": "<10.0.0.7:1>"}},
		{"024", "Job reconnection failed\n    Job not found\n    Can not reconnect to slot1@n7, rescheduling job",
			columns{"event_type": "reconnect_failed", "state": "pending", "reason": "Job not found", "host": "n7", "attrs.StartdName": "slot1@n7"}},
		{"027", "Job submitted to grid resource\n    GridJobId: batch 7", columns{"attrs.GridJobId": "batch 7"}},
		{"028", "Job ad information event triggered.\nCluster = 12\nOwner = \"ann\"\nReturnValue = 1\nMemory = 5\nTriggerEventTypeNumber = 5",
			columns{"event_subtype": "005", "user_name": "ann", "exit_code": "NULL", "alloc_memory_bytes": "NULL", "attrs.Memory": "5", "attrs.Cluster": "NULL"}},
		{"033", "Changing job attribute JobPrio from 0 to 5", columns{"attrs.Attribute": "JobPrio", "attrs.PriorValue": "0", "attrs.Value": "5"}},
		{"033", "Setting job attribute JobPrio to 5", columns{"attrs.PriorValue": "NULL", "attrs.Value": "5"}},
		{"034", "PRE script return value is PRE_SKIP value\n    DAG Node: skipped", columns{"dag_node": "skipped"}},
		{"036", "Cluster removed\n\tMaterialized 3 jobs from 2 items.\tComplete", columns{"attrs.NextProcId": "3", "attrs.NextRow": "2"}},
		{"037", "Job Materialization Paused\n\tby hand\n\tPauseCode 1", columns{"reason": "by hand", "attrs.PauseCode": "1"}},
		{"040", "Started transferring input files\n\tSeconds spent in queue: 4\n\tTransferring to host: <10.0.0.7:9618>",
			columns{"event_type": "transfer", "event_subtype": "input_started", "host": "10.0.0.7", "attrs.QueueingDelay": "4"}},
		{"040", "Finished transferring output files", columns{"event_subtype": "output_finished"}},
		{"777", "Something new\n\tA = 1\n\tone\n\ttwo",
			columns{"event_type": "other", "event_code": "777", "attrs.EventHead": "Something new", "attrs.A": "1", "attrs.EventPayloadLines": "one\ntwo"}},
	} {
		t.Run(test.code, func(t *testing.T) { checkEvent(t, test.code, test.text, test.want) })
	}
}

func TestResourceTable(t *testing.T) {
	for name, test := range map[string]struct {
		table string
		want  columns
	}{
		"empty cells": {`
	Partitionable Resources :    Usage  Request Allocated Assigned
	   Cpus                 :     0.30        1         2
	   GPUs                 :                 2         3 "GPU-1a,GPU-5e"
	   Licenses             :                           0
	   Memory (MB)          :   100                   256
	   TimeExecute (s)      :    13                      `,
			columns{"request_cpus": "1", "alloc_cpus": "2", "request_gpus": "2", "alloc_gpus": "3", "attrs.AssignedGPUs": "GPU-1a,GPU-5e",
				"attrs.GPUsUsage": "NULL", "attrs.Licenses": "0", "attrs.TimeExecuteUsage": "13", "attrs.CpusUsage": "0.30",
				"memory_bytes": "104857600", "request_memory_bytes": "NULL", "alloc_memory_bytes": "268435456"}},
		"long label": {`
	Partitionable Resources :    Usage  Request Allocated
	   Cpus                    :                 4         8
	   Gpus (Average)          :     0.99        1         1`,
			columns{"request_cpus": "4", "alloc_cpus": "8", "mean_busy_gpus": "0.99", "alloc_gpus": "1"}},
		"two columns": {`
	Partitionable Resources :    Usage  Request
	   Cpus                 :                 1
	   Memory (MB)          :        3        2`,
			columns{"request_cpus": "1", "alloc_cpus": "NULL", "memory_bytes": "3145728", "request_memory_bytes": "2097152"}},
		"collapsed": {`
Partitionable Resources : Usage Request Allocated Assigned
Cpus : 1 2
Gpus : 1 1 "CUDA0"
GpusMemory (MB) : 70
Licenses : 0
Memory (MB) : 1 2 3`,
			columns{"request_cpus": "1", "alloc_cpus": "2", "request_gpus": "1", "alloc_gpus": "1", "gpu_memory_bytes": "73400320",
				"attrs.Licenses": "0", "memory_bytes": "1048576", "alloc_memory_bytes": "3145728"}},
		"collapsed and in doubt": {`
Partitionable Resources : Usage Request Allocated
Cpus : 0.98 1`,
			columns{"request_cpus": "NULL", "alloc_cpus": "NULL", "attrs.EventPayloadLines": "Cpus : 0.98 1"}},
		"unreadable cell": {`
	Partitionable Resources :    Usage  Request Allocated
	   Memory (MB)          :        1     60o0         2`,
			columns{"request_memory_bytes": "NULL", "attrs.RequestMemory": "60o0", "alloc_memory_bytes": "2097152"}},
	} {
		t.Run(name, func(t *testing.T) { checkEvent(t, "005", "Job terminated."+test.table, test.want) })
	}
}
