/** Answers "why?": what is wrong with a node, why a key missed, and what recipe a folder needs. */
package org.compilebroker.client.doctor;
