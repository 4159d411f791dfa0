/** PBS Pro, OpenPBS and Torque. */
package org.compilebroker.client.scheduler.pbs;
