/*eslint-disable block-scoped-var, id-length, no-control-regex, no-magic-numbers, no-prototype-builtins, no-redeclare, no-shadow, no-var, sort-vars*/
import $protobuf from "protobufjs/minimal.js";

// Common aliases
const $Reader = $protobuf.Reader, $Writer = $protobuf.Writer, $util = $protobuf.util;

// Exported root namespace
const $root = $protobuf.roots["decision"] || ($protobuf.roots["decision"] = {});

export const tidegate = $root.tidegate = (() => {

    /**
     * Namespace tidegate.
     * @exports tidegate
     * @namespace
     */
    const tidegate = {};

    tidegate.v1 = (function() {

        /**
         * Namespace v1.
         * @memberof tidegate
         * @namespace
         */
        const v1 = {};

        v1.Decision = (function() {

            /**
             * Properties of a Decision.
             * @memberof tidegate.v1
             * @interface IDecision
             * @property {number|null} [formatVersion] Decision formatVersion
             * @property {string|null} [namespace] Decision namespace
             * @property {string|null} [name] Decision name
             * @property {string|null} [time] Decision time
             * @property {number|null} [sequence] Decision sequence
             * @property {string|null} [shard] Decision shard
             * @property {number|null} [replicas] Decision replicas
             * @property {number|null} [readyReplicas] Decision readyReplicas
             * @property {number|null} [recommendedReplicas] Decision recommendedReplicas
             * @property {number|null} [desiredReplicas] Decision desiredReplicas
             * @property {tidegate.v1.Decision.Routing|null} [routing] Decision routing
             * @property {string|null} [reason] Decision reason
             * @property {string|null} [explanation] Decision explanation
             * @property {boolean|null} [loadKnown] Decision loadKnown
             * @property {number|null} [observedConcurrency] Decision observedConcurrency
             * @property {number|null} [observedRps] Decision observedRps
             * @property {number|null} [currentConcurrency] Decision currentConcurrency
             * @property {number|null} [currentRps] Decision currentRps
             * @property {number|null} [queuedRequests] Decision queuedRequests
             * @property {number|null} [capacity] Decision capacity
             * @property {number|null} [excessBurstCapacity] Decision excessBurstCapacity
             * @property {string|null} [algorithm] Decision algorithm
             * @property {string|null} [metric] Decision metric
             * @property {boolean|null} [panic] Decision panic
             * @property {boolean|null} [held] Decision held
             * @property {boolean|null} [shadow] Decision shadow
             * @property {Array.<tidegate.v1.IPodLoad>|null} [pods] Decision pods
             * @property {Array.<tidegate.v1.IStep>|null} [steps] Decision steps
             * @property {Array.<string>|null} [hints] Decision hints
             * @property {Array.<string>|null} [conditions] Decision conditions
             * @property {Array.<tidegate.v1.IClaim>|null} [claims] Decision claims
             * @property {tidegate.v1.IObjectiveStatus|null} [objective] Decision objective
             */

            /**
             * Constructs a new Decision.
             * @memberof tidegate.v1
             * @classdesc Represents a Decision.
             * @implements IDecision
             * @constructor
             * @param {tidegate.v1.IDecision=} [properties] Properties to set
             */
            function Decision(properties) {
                this.pods = [];
                this.steps = [];
                this.hints = [];
                this.conditions = [];
                this.claims = [];
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Decision formatVersion.
             * @member {number} formatVersion
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.formatVersion = 0;

            /**
             * Decision namespace.
             * @member {string} namespace
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.namespace = "";

            /**
             * Decision name.
             * @member {string} name
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.name = "";

            /**
             * Decision time.
             * @member {string} time
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.time = "";

            /**
             * Decision sequence.
             * @member {number} sequence
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.sequence = $util.Long ? $util.Long.fromBits(0,0,true) : 0;

            /**
             * Decision shard.
             * @member {string} shard
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.shard = "";

            /**
             * Decision replicas.
             * @member {number} replicas
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.replicas = 0;

            /**
             * Decision readyReplicas.
             * @member {number} readyReplicas
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.readyReplicas = 0;

            /**
             * Decision recommendedReplicas.
             * @member {number} recommendedReplicas
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.recommendedReplicas = 0;

            /**
             * Decision desiredReplicas.
             * @member {number} desiredReplicas
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.desiredReplicas = 0;

            /**
             * Decision routing.
             * @member {tidegate.v1.Decision.Routing} routing
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.routing = 0;

            /**
             * Decision reason.
             * @member {string} reason
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.reason = "";

            /**
             * Decision explanation.
             * @member {string} explanation
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.explanation = "";

            /**
             * Decision loadKnown.
             * @member {boolean} loadKnown
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.loadKnown = false;

            /**
             * Decision observedConcurrency.
             * @member {number} observedConcurrency
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.observedConcurrency = 0;

            /**
             * Decision observedRps.
             * @member {number} observedRps
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.observedRps = 0;

            /**
             * Decision currentConcurrency.
             * @member {number} currentConcurrency
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.currentConcurrency = 0;

            /**
             * Decision currentRps.
             * @member {number} currentRps
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.currentRps = 0;

            /**
             * Decision queuedRequests.
             * @member {number} queuedRequests
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.queuedRequests = 0;

            /**
             * Decision capacity.
             * @member {number} capacity
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.capacity = 0;

            /**
             * Decision excessBurstCapacity.
             * @member {number} excessBurstCapacity
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.excessBurstCapacity = 0;

            /**
             * Decision algorithm.
             * @member {string} algorithm
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.algorithm = "";

            /**
             * Decision metric.
             * @member {string} metric
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.metric = "";

            /**
             * Decision panic.
             * @member {boolean} panic
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.panic = false;

            /**
             * Decision held.
             * @member {boolean} held
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.held = false;

            /**
             * Decision shadow.
             * @member {boolean} shadow
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.shadow = false;

            /**
             * Decision pods.
             * @member {Array.<tidegate.v1.IPodLoad>} pods
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.pods = $util.emptyArray;

            /**
             * Decision steps.
             * @member {Array.<tidegate.v1.IStep>} steps
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.steps = $util.emptyArray;

            /**
             * Decision hints.
             * @member {Array.<string>} hints
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.hints = $util.emptyArray;

            /**
             * Decision conditions.
             * @member {Array.<string>} conditions
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.conditions = $util.emptyArray;

            /**
             * Decision claims.
             * @member {Array.<tidegate.v1.IClaim>} claims
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.claims = $util.emptyArray;

            /**
             * Decision objective.
             * @member {tidegate.v1.IObjectiveStatus|null|undefined} objective
             * @memberof tidegate.v1.Decision
             * @instance
             */
            Decision.prototype.objective = null;

            /**
             * Encodes the specified Decision message. Does not implicitly {@link tidegate.v1.Decision.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Decision
             * @static
             * @param {tidegate.v1.IDecision} message Decision message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Decision.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.formatVersion != null && Object.hasOwnProperty.call(message, "formatVersion"))
                    writer.uint32(/* id 1, wireType 0 =*/8).uint32(message.formatVersion);
                if (message.namespace != null && Object.hasOwnProperty.call(message, "namespace"))
                    writer.uint32(/* id 2, wireType 2 =*/18).string(message.namespace);
                if (message.name != null && Object.hasOwnProperty.call(message, "name"))
                    writer.uint32(/* id 3, wireType 2 =*/26).string(message.name);
                if (message.time != null && Object.hasOwnProperty.call(message, "time"))
                    writer.uint32(/* id 4, wireType 2 =*/34).string(message.time);
                if (message.sequence != null && Object.hasOwnProperty.call(message, "sequence"))
                    writer.uint32(/* id 5, wireType 0 =*/40).uint64(message.sequence);
                if (message.shard != null && Object.hasOwnProperty.call(message, "shard"))
                    writer.uint32(/* id 6, wireType 2 =*/50).string(message.shard);
                if (message.replicas != null && Object.hasOwnProperty.call(message, "replicas"))
                    writer.uint32(/* id 7, wireType 0 =*/56).uint32(message.replicas);
                if (message.readyReplicas != null && Object.hasOwnProperty.call(message, "readyReplicas"))
                    writer.uint32(/* id 8, wireType 0 =*/64).uint32(message.readyReplicas);
                if (message.recommendedReplicas != null && Object.hasOwnProperty.call(message, "recommendedReplicas"))
                    writer.uint32(/* id 9, wireType 0 =*/72).uint32(message.recommendedReplicas);
                if (message.desiredReplicas != null && Object.hasOwnProperty.call(message, "desiredReplicas"))
                    writer.uint32(/* id 10, wireType 0 =*/80).uint32(message.desiredReplicas);
                if (message.routing != null && Object.hasOwnProperty.call(message, "routing"))
                    writer.uint32(/* id 11, wireType 0 =*/88).int32(message.routing);
                if (message.reason != null && Object.hasOwnProperty.call(message, "reason"))
                    writer.uint32(/* id 12, wireType 2 =*/98).string(message.reason);
                if (message.explanation != null && Object.hasOwnProperty.call(message, "explanation"))
                    writer.uint32(/* id 13, wireType 2 =*/106).string(message.explanation);
                if (message.loadKnown != null && Object.hasOwnProperty.call(message, "loadKnown"))
                    writer.uint32(/* id 14, wireType 0 =*/112).bool(message.loadKnown);
                if (message.observedConcurrency != null && Object.hasOwnProperty.call(message, "observedConcurrency"))
                    writer.uint32(/* id 15, wireType 1 =*/121).double(message.observedConcurrency);
                if (message.observedRps != null && Object.hasOwnProperty.call(message, "observedRps"))
                    writer.uint32(/* id 16, wireType 1 =*/129).double(message.observedRps);
                if (message.currentConcurrency != null && Object.hasOwnProperty.call(message, "currentConcurrency"))
                    writer.uint32(/* id 17, wireType 1 =*/137).double(message.currentConcurrency);
                if (message.currentRps != null && Object.hasOwnProperty.call(message, "currentRps"))
                    writer.uint32(/* id 18, wireType 1 =*/145).double(message.currentRps);
                if (message.queuedRequests != null && Object.hasOwnProperty.call(message, "queuedRequests"))
                    writer.uint32(/* id 19, wireType 0 =*/152).uint32(message.queuedRequests);
                if (message.capacity != null && Object.hasOwnProperty.call(message, "capacity"))
                    writer.uint32(/* id 20, wireType 1 =*/161).double(message.capacity);
                if (message.excessBurstCapacity != null && Object.hasOwnProperty.call(message, "excessBurstCapacity"))
                    writer.uint32(/* id 21, wireType 1 =*/169).double(message.excessBurstCapacity);
                if (message.algorithm != null && Object.hasOwnProperty.call(message, "algorithm"))
                    writer.uint32(/* id 22, wireType 2 =*/178).string(message.algorithm);
                if (message.metric != null && Object.hasOwnProperty.call(message, "metric"))
                    writer.uint32(/* id 23, wireType 2 =*/186).string(message.metric);
                if (message.panic != null && Object.hasOwnProperty.call(message, "panic"))
                    writer.uint32(/* id 24, wireType 0 =*/192).bool(message.panic);
                if (message.held != null && Object.hasOwnProperty.call(message, "held"))
                    writer.uint32(/* id 25, wireType 0 =*/200).bool(message.held);
                if (message.shadow != null && Object.hasOwnProperty.call(message, "shadow"))
                    writer.uint32(/* id 26, wireType 0 =*/208).bool(message.shadow);
                if (message.pods != null && message.pods.length)
                    for (let i = 0; i < message.pods.length; ++i)
                        $root.tidegate.v1.PodLoad.encode(message.pods[i], writer.uint32(/* id 27, wireType 2 =*/218).fork(), q + 1).ldelim();
                if (message.steps != null && message.steps.length)
                    for (let i = 0; i < message.steps.length; ++i)
                        $root.tidegate.v1.Step.encode(message.steps[i], writer.uint32(/* id 28, wireType 2 =*/226).fork(), q + 1).ldelim();
                if (message.hints != null && message.hints.length)
                    for (let i = 0; i < message.hints.length; ++i)
                        writer.uint32(/* id 29, wireType 2 =*/234).string(message.hints[i]);
                if (message.conditions != null && message.conditions.length)
                    for (let i = 0; i < message.conditions.length; ++i)
                        writer.uint32(/* id 30, wireType 2 =*/242).string(message.conditions[i]);
                if (message.claims != null && message.claims.length)
                    for (let i = 0; i < message.claims.length; ++i)
                        $root.tidegate.v1.Claim.encode(message.claims[i], writer.uint32(/* id 31, wireType 2 =*/250).fork(), q + 1).ldelim();
                if (message.objective != null && Object.hasOwnProperty.call(message, "objective"))
                    $root.tidegate.v1.ObjectiveStatus.encode(message.objective, writer.uint32(/* id 32, wireType 2 =*/258).fork(), q + 1).ldelim();
                return writer;
            };

            /**
             * Decodes a Decision message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Decision
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Decision} Decision
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Decision.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.Decision();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.formatVersion = reader.uint32();
                            break;
                        }
                    case 2: {
                            message.namespace = reader.string();
                            break;
                        }
                    case 3: {
                            message.name = reader.string();
                            break;
                        }
                    case 4: {
                            message.time = reader.string();
                            break;
                        }
                    case 5: {
                            message.sequence = reader.uint64();
                            break;
                        }
                    case 6: {
                            message.shard = reader.string();
                            break;
                        }
                    case 7: {
                            message.replicas = reader.uint32();
                            break;
                        }
                    case 8: {
                            message.readyReplicas = reader.uint32();
                            break;
                        }
                    case 9: {
                            message.recommendedReplicas = reader.uint32();
                            break;
                        }
                    case 10: {
                            message.desiredReplicas = reader.uint32();
                            break;
                        }
                    case 11: {
                            message.routing = reader.int32();
                            break;
                        }
                    case 12: {
                            message.reason = reader.string();
                            break;
                        }
                    case 13: {
                            message.explanation = reader.string();
                            break;
                        }
                    case 14: {
                            message.loadKnown = reader.bool();
                            break;
                        }
                    case 15: {
                            message.observedConcurrency = reader.double();
                            break;
                        }
                    case 16: {
                            message.observedRps = reader.double();
                            break;
                        }
                    case 17: {
                            message.currentConcurrency = reader.double();
                            break;
                        }
                    case 18: {
                            message.currentRps = reader.double();
                            break;
                        }
                    case 19: {
                            message.queuedRequests = reader.uint32();
                            break;
                        }
                    case 20: {
                            message.capacity = reader.double();
                            break;
                        }
                    case 21: {
                            message.excessBurstCapacity = reader.double();
                            break;
                        }
                    case 22: {
                            message.algorithm = reader.string();
                            break;
                        }
                    case 23: {
                            message.metric = reader.string();
                            break;
                        }
                    case 24: {
                            message.panic = reader.bool();
                            break;
                        }
                    case 25: {
                            message.held = reader.bool();
                            break;
                        }
                    case 26: {
                            message.shadow = reader.bool();
                            break;
                        }
                    case 27: {
                            if (!(message.pods && message.pods.length))
                                message.pods = [];
                            message.pods.push($root.tidegate.v1.PodLoad.decode(reader, reader.uint32(), undefined, long + 1));
                            break;
                        }
                    case 28: {
                            if (!(message.steps && message.steps.length))
                                message.steps = [];
                            message.steps.push($root.tidegate.v1.Step.decode(reader, reader.uint32(), undefined, long + 1));
                            break;
                        }
                    case 29: {
                            if (!(message.hints && message.hints.length))
                                message.hints = [];
                            message.hints.push(reader.string());
                            break;
                        }
                    case 30: {
                            if (!(message.conditions && message.conditions.length))
                                message.conditions = [];
                            message.conditions.push(reader.string());
                            break;
                        }
                    case 31: {
                            if (!(message.claims && message.claims.length))
                                message.claims = [];
                            message.claims.push($root.tidegate.v1.Claim.decode(reader, reader.uint32(), undefined, long + 1));
                            break;
                        }
                    case 32: {
                            message.objective = $root.tidegate.v1.ObjectiveStatus.decode(reader, reader.uint32(), undefined, long + 1);
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            /**
             * Routing enum.
             * @name tidegate.v1.Decision.Routing
             * @enum {number}
             * @property {number} PROXY=0 PROXY value
             * @property {number} SERVE=1 SERVE value
             */
            Decision.Routing = (function() {
                const valuesById = {}, values = Object.create(valuesById);
                values[valuesById[0] = "PROXY"] = 0;
                values[valuesById[1] = "SERVE"] = 1;
                return values;
            })();

            return Decision;
        })();

        v1.ObjectiveStatus = (function() {

            /**
             * Properties of an ObjectiveStatus.
             * @memberof tidegate.v1
             * @interface IObjectiveStatus
             * @property {number|null} [objectiveMs] ObjectiveStatus objectiveMs
             * @property {number|null} [percentile] ObjectiveStatus percentile
             * @property {string|null} [state] ObjectiveStatus state
             * @property {number|null} [latencyMs] ObjectiveStatus latencyMs
             * @property {number|null} [slowShare] ObjectiveStatus slowShare
             * @property {number|null} [budgetLeft] ObjectiveStatus budgetLeft
             * @property {number|null} [learnedTarget] ObjectiveStatus learnedTarget
             * @property {number|null} [reachableMs] ObjectiveStatus reachableMs
             */

            /**
             * Constructs a new ObjectiveStatus.
             * @memberof tidegate.v1
             * @classdesc Represents an ObjectiveStatus.
             * @implements IObjectiveStatus
             * @constructor
             * @param {tidegate.v1.IObjectiveStatus=} [properties] Properties to set
             */
            function ObjectiveStatus(properties) {
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * ObjectiveStatus objectiveMs.
             * @member {number} objectiveMs
             * @memberof tidegate.v1.ObjectiveStatus
             * @instance
             */
            ObjectiveStatus.prototype.objectiveMs = 0;

            /**
             * ObjectiveStatus percentile.
             * @member {number} percentile
             * @memberof tidegate.v1.ObjectiveStatus
             * @instance
             */
            ObjectiveStatus.prototype.percentile = 0;

            /**
             * ObjectiveStatus state.
             * @member {string} state
             * @memberof tidegate.v1.ObjectiveStatus
             * @instance
             */
            ObjectiveStatus.prototype.state = "";

            /**
             * ObjectiveStatus latencyMs.
             * @member {number|null|undefined} latencyMs
             * @memberof tidegate.v1.ObjectiveStatus
             * @instance
             */
            ObjectiveStatus.prototype.latencyMs = null;

            /**
             * ObjectiveStatus slowShare.
             * @member {number|null|undefined} slowShare
             * @memberof tidegate.v1.ObjectiveStatus
             * @instance
             */
            ObjectiveStatus.prototype.slowShare = null;

            /**
             * ObjectiveStatus budgetLeft.
             * @member {number|null|undefined} budgetLeft
             * @memberof tidegate.v1.ObjectiveStatus
             * @instance
             */
            ObjectiveStatus.prototype.budgetLeft = null;

            /**
             * ObjectiveStatus learnedTarget.
             * @member {number|null|undefined} learnedTarget
             * @memberof tidegate.v1.ObjectiveStatus
             * @instance
             */
            ObjectiveStatus.prototype.learnedTarget = null;

            /**
             * ObjectiveStatus reachableMs.
             * @member {number|null|undefined} reachableMs
             * @memberof tidegate.v1.ObjectiveStatus
             * @instance
             */
            ObjectiveStatus.prototype.reachableMs = null;

            // OneOf field names bound to virtual getters and setters
            let $oneOfFields;

            // Virtual OneOf for proto3 optional field
            Object.defineProperty(ObjectiveStatus.prototype, "_latencyMs", {
                get: $util.oneOfGetter($oneOfFields = ["latencyMs"]),
                set: $util.oneOfSetter($oneOfFields)
            });

            // Virtual OneOf for proto3 optional field
            Object.defineProperty(ObjectiveStatus.prototype, "_slowShare", {
                get: $util.oneOfGetter($oneOfFields = ["slowShare"]),
                set: $util.oneOfSetter($oneOfFields)
            });

            // Virtual OneOf for proto3 optional field
            Object.defineProperty(ObjectiveStatus.prototype, "_budgetLeft", {
                get: $util.oneOfGetter($oneOfFields = ["budgetLeft"]),
                set: $util.oneOfSetter($oneOfFields)
            });

            // Virtual OneOf for proto3 optional field
            Object.defineProperty(ObjectiveStatus.prototype, "_learnedTarget", {
                get: $util.oneOfGetter($oneOfFields = ["learnedTarget"]),
                set: $util.oneOfSetter($oneOfFields)
            });

            // Virtual OneOf for proto3 optional field
            Object.defineProperty(ObjectiveStatus.prototype, "_reachableMs", {
                get: $util.oneOfGetter($oneOfFields = ["reachableMs"]),
                set: $util.oneOfSetter($oneOfFields)
            });

            /**
             * Encodes the specified ObjectiveStatus message. Does not implicitly {@link tidegate.v1.ObjectiveStatus.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.ObjectiveStatus
             * @static
             * @param {tidegate.v1.IObjectiveStatus} message ObjectiveStatus message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            ObjectiveStatus.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.objectiveMs != null && Object.hasOwnProperty.call(message, "objectiveMs"))
                    writer.uint32(/* id 1, wireType 1 =*/9).double(message.objectiveMs);
                if (message.percentile != null && Object.hasOwnProperty.call(message, "percentile"))
                    writer.uint32(/* id 2, wireType 1 =*/17).double(message.percentile);
                if (message.state != null && Object.hasOwnProperty.call(message, "state"))
                    writer.uint32(/* id 3, wireType 2 =*/26).string(message.state);
                if (message.latencyMs != null && Object.hasOwnProperty.call(message, "latencyMs"))
                    writer.uint32(/* id 4, wireType 1 =*/33).double(message.latencyMs);
                if (message.slowShare != null && Object.hasOwnProperty.call(message, "slowShare"))
                    writer.uint32(/* id 5, wireType 1 =*/41).double(message.slowShare);
                if (message.budgetLeft != null && Object.hasOwnProperty.call(message, "budgetLeft"))
                    writer.uint32(/* id 6, wireType 1 =*/49).double(message.budgetLeft);
                if (message.learnedTarget != null && Object.hasOwnProperty.call(message, "learnedTarget"))
                    writer.uint32(/* id 7, wireType 1 =*/57).double(message.learnedTarget);
                if (message.reachableMs != null && Object.hasOwnProperty.call(message, "reachableMs"))
                    writer.uint32(/* id 8, wireType 1 =*/65).double(message.reachableMs);
                return writer;
            };

            /**
             * Decodes an ObjectiveStatus message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.ObjectiveStatus
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.ObjectiveStatus} ObjectiveStatus
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            ObjectiveStatus.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.ObjectiveStatus();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.objectiveMs = reader.double();
                            break;
                        }
                    case 2: {
                            message.percentile = reader.double();
                            break;
                        }
                    case 3: {
                            message.state = reader.string();
                            break;
                        }
                    case 4: {
                            message.latencyMs = reader.double();
                            break;
                        }
                    case 5: {
                            message.slowShare = reader.double();
                            break;
                        }
                    case 6: {
                            message.budgetLeft = reader.double();
                            break;
                        }
                    case 7: {
                            message.learnedTarget = reader.double();
                            break;
                        }
                    case 8: {
                            message.reachableMs = reader.double();
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            return ObjectiveStatus;
        })();

        v1.Claim = (function() {

            /**
             * Properties of a Claim.
             * @memberof tidegate.v1
             * @interface IClaim
             * @property {string|null} [signal] Claim signal
             * @property {boolean|null} [known] Claim known
             * @property {number|null} [replicas] Claim replicas
             * @property {number|null} [load] Claim load
             * @property {number|null} [target] Claim target
             * @property {boolean|null} [won] Claim won
             */

            /**
             * Constructs a new Claim.
             * @memberof tidegate.v1
             * @classdesc Represents a Claim.
             * @implements IClaim
             * @constructor
             * @param {tidegate.v1.IClaim=} [properties] Properties to set
             */
            function Claim(properties) {
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Claim signal.
             * @member {string} signal
             * @memberof tidegate.v1.Claim
             * @instance
             */
            Claim.prototype.signal = "";

            /**
             * Claim known.
             * @member {boolean} known
             * @memberof tidegate.v1.Claim
             * @instance
             */
            Claim.prototype.known = false;

            /**
             * Claim replicas.
             * @member {number} replicas
             * @memberof tidegate.v1.Claim
             * @instance
             */
            Claim.prototype.replicas = 0;

            /**
             * Claim load.
             * @member {number} load
             * @memberof tidegate.v1.Claim
             * @instance
             */
            Claim.prototype.load = 0;

            /**
             * Claim target.
             * @member {number} target
             * @memberof tidegate.v1.Claim
             * @instance
             */
            Claim.prototype.target = 0;

            /**
             * Claim won.
             * @member {boolean} won
             * @memberof tidegate.v1.Claim
             * @instance
             */
            Claim.prototype.won = false;

            /**
             * Encodes the specified Claim message. Does not implicitly {@link tidegate.v1.Claim.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Claim
             * @static
             * @param {tidegate.v1.IClaim} message Claim message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Claim.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.signal != null && Object.hasOwnProperty.call(message, "signal"))
                    writer.uint32(/* id 1, wireType 2 =*/10).string(message.signal);
                if (message.known != null && Object.hasOwnProperty.call(message, "known"))
                    writer.uint32(/* id 2, wireType 0 =*/16).bool(message.known);
                if (message.replicas != null && Object.hasOwnProperty.call(message, "replicas"))
                    writer.uint32(/* id 3, wireType 0 =*/24).uint32(message.replicas);
                if (message.load != null && Object.hasOwnProperty.call(message, "load"))
                    writer.uint32(/* id 4, wireType 1 =*/33).double(message.load);
                if (message.target != null && Object.hasOwnProperty.call(message, "target"))
                    writer.uint32(/* id 5, wireType 1 =*/41).double(message.target);
                if (message.won != null && Object.hasOwnProperty.call(message, "won"))
                    writer.uint32(/* id 6, wireType 0 =*/48).bool(message.won);
                return writer;
            };

            /**
             * Decodes a Claim message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Claim
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Claim} Claim
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Claim.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.Claim();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.signal = reader.string();
                            break;
                        }
                    case 2: {
                            message.known = reader.bool();
                            break;
                        }
                    case 3: {
                            message.replicas = reader.uint32();
                            break;
                        }
                    case 4: {
                            message.load = reader.double();
                            break;
                        }
                    case 5: {
                            message.target = reader.double();
                            break;
                        }
                    case 6: {
                            message.won = reader.bool();
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            return Claim;
        })();

        v1.PodLoad = (function() {

            /**
             * Properties of a PodLoad.
             * @memberof tidegate.v1
             * @interface IPodLoad
             * @property {string|null} [name] PodLoad name
             * @property {string|null} [state] PodLoad state
             * @property {number|null} [concurrency] PodLoad concurrency
             * @property {number|null} [rps] PodLoad rps
             * @property {number|null} [queuedRequests] PodLoad queuedRequests
             */

            /**
             * Constructs a new PodLoad.
             * @memberof tidegate.v1
             * @classdesc Represents a PodLoad.
             * @implements IPodLoad
             * @constructor
             * @param {tidegate.v1.IPodLoad=} [properties] Properties to set
             */
            function PodLoad(properties) {
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * PodLoad name.
             * @member {string} name
             * @memberof tidegate.v1.PodLoad
             * @instance
             */
            PodLoad.prototype.name = "";

            /**
             * PodLoad state.
             * @member {string} state
             * @memberof tidegate.v1.PodLoad
             * @instance
             */
            PodLoad.prototype.state = "";

            /**
             * PodLoad concurrency.
             * @member {number} concurrency
             * @memberof tidegate.v1.PodLoad
             * @instance
             */
            PodLoad.prototype.concurrency = 0;

            /**
             * PodLoad rps.
             * @member {number} rps
             * @memberof tidegate.v1.PodLoad
             * @instance
             */
            PodLoad.prototype.rps = 0;

            /**
             * PodLoad queuedRequests.
             * @member {number} queuedRequests
             * @memberof tidegate.v1.PodLoad
             * @instance
             */
            PodLoad.prototype.queuedRequests = 0;

            /**
             * Encodes the specified PodLoad message. Does not implicitly {@link tidegate.v1.PodLoad.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.PodLoad
             * @static
             * @param {tidegate.v1.IPodLoad} message PodLoad message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            PodLoad.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.name != null && Object.hasOwnProperty.call(message, "name"))
                    writer.uint32(/* id 1, wireType 2 =*/10).string(message.name);
                if (message.state != null && Object.hasOwnProperty.call(message, "state"))
                    writer.uint32(/* id 2, wireType 2 =*/18).string(message.state);
                if (message.concurrency != null && Object.hasOwnProperty.call(message, "concurrency"))
                    writer.uint32(/* id 3, wireType 1 =*/25).double(message.concurrency);
                if (message.rps != null && Object.hasOwnProperty.call(message, "rps"))
                    writer.uint32(/* id 4, wireType 1 =*/33).double(message.rps);
                if (message.queuedRequests != null && Object.hasOwnProperty.call(message, "queuedRequests"))
                    writer.uint32(/* id 5, wireType 0 =*/40).uint32(message.queuedRequests);
                return writer;
            };

            /**
             * Decodes a PodLoad message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.PodLoad
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.PodLoad} PodLoad
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            PodLoad.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.PodLoad();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.name = reader.string();
                            break;
                        }
                    case 2: {
                            message.state = reader.string();
                            break;
                        }
                    case 3: {
                            message.concurrency = reader.double();
                            break;
                        }
                    case 4: {
                            message.rps = reader.double();
                            break;
                        }
                    case 5: {
                            message.queuedRequests = reader.uint32();
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            return PodLoad;
        })();

        v1.Step = (function() {

            /**
             * Properties of a Step.
             * @memberof tidegate.v1
             * @interface IStep
             * @property {string|null} [stage] Step stage
             * @property {string|null} [text] Step text
             */

            /**
             * Constructs a new Step.
             * @memberof tidegate.v1
             * @classdesc Represents a Step.
             * @implements IStep
             * @constructor
             * @param {tidegate.v1.IStep=} [properties] Properties to set
             */
            function Step(properties) {
                if (properties)
                    for (let keys = Object.keys(properties), i = 0; i < keys.length; ++i)
                        if (properties[keys[i]] != null && keys[i] !== "__proto__")
                            this[keys[i]] = properties[keys[i]];
            }

            /**
             * Step stage.
             * @member {string} stage
             * @memberof tidegate.v1.Step
             * @instance
             */
            Step.prototype.stage = "";

            /**
             * Step text.
             * @member {string} text
             * @memberof tidegate.v1.Step
             * @instance
             */
            Step.prototype.text = "";

            /**
             * Encodes the specified Step message. Does not implicitly {@link tidegate.v1.Step.verify|verify} messages.
             * @function encode
             * @memberof tidegate.v1.Step
             * @static
             * @param {tidegate.v1.IStep} message Step message or plain object to encode
             * @param {$protobuf.Writer} [writer] Writer to encode to
             * @returns {$protobuf.Writer} Writer
             */
            Step.encode = function encode(message, writer, q) {
                if (!writer)
                    writer = $Writer.create();
                if (q === undefined)
                    q = 0;
                if (q > $util.recursionLimit)
                    throw Error("max depth exceeded");
                if (message.stage != null && Object.hasOwnProperty.call(message, "stage"))
                    writer.uint32(/* id 1, wireType 2 =*/10).string(message.stage);
                if (message.text != null && Object.hasOwnProperty.call(message, "text"))
                    writer.uint32(/* id 2, wireType 2 =*/18).string(message.text);
                return writer;
            };

            /**
             * Decodes a Step message from the specified reader or buffer.
             * @function decode
             * @memberof tidegate.v1.Step
             * @static
             * @param {$protobuf.Reader|Uint8Array} reader Reader or buffer to decode from
             * @param {number} [length] Message length if known beforehand
             * @returns {tidegate.v1.Step} Step
             * @throws {Error} If the payload is not a reader or valid buffer
             * @throws {$protobuf.util.ProtocolError} If required fields are missing
             */
            Step.decode = function decode(reader, length, error, long) {
                if (!(reader instanceof $Reader))
                    reader = $Reader.create(reader);
                if (long === undefined)
                    long = 0;
                if (long > $Reader.recursionLimit)
                    throw Error("maximum nesting depth exceeded");
                let end, message;
                if (length === undefined)
                    end = reader.len;
                else {
                    end = reader.pos + length;
                    if (end > reader.len)
                        throw RangeError("index out of range");
                    length = reader.len;
                    reader.len = end;
                }
                message = new $root.tidegate.v1.Step();
                while (reader.pos < end) {
                    let tag = reader.uint32();
                    if (tag === error)
                        break;
                    switch (tag >>> 3) {
                    case 1: {
                            message.stage = reader.string();
                            break;
                        }
                    case 2: {
                            message.text = reader.string();
                            break;
                        }
                    default:
                        reader.skipType(tag & 7, long);
                        break;
                    }
                }
                if (length !== undefined) {
                    if (reader.pos !== end)
                        throw RangeError("index out of range");
                    reader.len = length;
                }
                return message;
            };

            return Step;
        })();

        return v1;
    })();

    return tidegate;
})();

export { $root as default };

