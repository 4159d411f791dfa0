/** Slurm. */
package org.compilebroker.client.scheduler.slurm;
