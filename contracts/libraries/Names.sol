// SPDX-License-Identifier: MIT
pragma solidity 0.8.39;

import {ICovenant} from "../interfaces/ICovenant.sol";
import {Name} from "../types/Conditions.sol";
import {State} from "../types/State.sol";
import {Bounds} from "./Bounds.sol";
import {Keys} from "./Keys.sol";
import {Record} from "./Record.sol";
import {Text} from "./Text.sol";

/// @notice The owner's public names for addresses. No rule reads them, but agents choose whom to pay by them.
library Names {
    using Record for Record.Head;

    function set(State storage s, address account, string calldata name) external {
        Keys.requireOwner(s);
        require(account != address(0), ICovenant.BadName());
        if (bytes(name).length != 0) {
            require(isName(bytes(name)), ICovenant.BadName());
            claim(s, account, Text.folded(name));
        }
        s.nameOf[account] = name;
        s.head.append(Record.Kind.Named, abi.encode(account, name));
    }

    function list(State storage s) external view returns (Name[] memory names) {
        address[] memory accounts = s.namedList;
        uint256 count;
        for (uint256 i; i < accounts.length; ++i) {
            if (bytes(s.nameOf[accounts[i]]).length != 0) accounts[count++] = accounts[i];
        }
        names = new Name[](count);
        for (uint256 i; i < count; ++i) names[i] = Name(accounts[i], s.nameOf[accounts[i]]);
    }

    function lastNamed(State storage s, string calldata name) external view returns (address) {
        return s.lastNamed[Text.folded(name)];
    }

    /// @dev A name's last holder is remembered, so that removing it and giving it again is a move too.
    function claim(State storage s, address account, bytes32 name) private {
        address previous = s.lastNamed[name];
        if (previous != address(0) && previous != account) {
            if (Text.folded(s.nameOf[previous]) == name) delete s.nameOf[previous];
            s.terms.version += 1;
        }
        s.lastNamed[name] = account;
        if (s.everNamed[account]) return;
        require(s.namedList.length < Bounds.NAMES, ICovenant.OutOfBounds("names"));
        s.everNamed[account] = true;
        s.namedList.push(account);
    }

    /// @dev Nothing that could pass for an address, or for another name with a space added.
    function isName(bytes calldata name) private pure returns (bool) {
        if (name.length > Bounds.NAME_BYTES || name[0] == " " || name[name.length - 1] == " ") return false;
        if (bytes2(name) == "0x" || bytes2(name) == "0X") return false;
        for (uint256 i; i < name.length; ++i) {
            if (name[i] < " " || name[i] == 0x7f) return false;
        }
        return true;
    }
}
